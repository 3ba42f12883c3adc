use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

static DRIVER: RwLock<()> = RwLock::new(());

/// Locks `mutex` even after a panic, so that `Drop` can still free GPU objects.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Held while an instance or a device is created or destroyed. Loaders and NVIDIA's driver race if two threads do that.
pub(crate) fn opening_or_closing() -> RwLockWriteGuard<'static, ()> {
    DRIVER.write().unwrap_or_else(PoisonError::into_inner)
}

/// Held while a ray tracing pipeline compiles. NVIDIA's 580 driver deadlocks if another device closes meanwhile.
pub(crate) fn no_device_closing() -> RwLockReadGuard<'static, ()> {
    DRIVER.read().unwrap_or_else(PoisonError::into_inner)
}
