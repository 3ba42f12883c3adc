//! Sunlit under faults. The layer that injects them serves the whole process, so these tests take turns.
#![cfg(target_os = "linux")]

mod failures;
mod hostile;
mod scene;
mod small_gpus;
#[cfg(feature = "shader-compiler")]
mod soak;
mod weak_devices;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use sunlit_test_layer::Faults;

/// Exclusive use of Vulkan and the environment variables, with the test layer on.
struct Turn {
    faults: &'static Faults,
    _lock: MutexGuard<'static, ()>,
}

impl Turn {
    /// `weakenings` is a value of `SUNLIT_TEST_DEVICE`.
    fn on(weakenings: &str) -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        // SAFETY: the library has no initialisers. Cargo has put its folder on the search path.
        static LAYER: LazyLock<libloading::Library> =
            LazyLock::new(|| unsafe { libloading::Library::new("libsunlit_test_layer.so") }.unwrap());
        let _lock = LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // Validation must see the weakened device, but not injected failures: it treats a failed submission as running.
        let mut layers = ["VK_LAYER_KHRONOS_validation", "VK_LAYER_SUNLIT_test"];
        layers.rotate_left(weakenings.is_empty().into());
        let manifests = concat!(env!("CARGO_MANIFEST_DIR"), "/layer/linux");
        // SAFETY: the other tests wait for their turn, and the symbol is a `Faults`.
        let faults = unsafe {
            // The loader searches `VK_ADD_LAYER_PATH` only where `VK_LAYER_PATH` is not set.
            match std::env::var("VK_LAYER_PATH") {
                Ok(others) if others.contains(manifests) => {}
                Ok(others) => std::env::set_var("VK_LAYER_PATH", format!("{manifests}:{others}")),
                Err(_) => std::env::set_var("VK_ADD_LAYER_PATH", manifests),
            }
            std::env::set_var("VK_INSTANCE_LAYERS", layers.join(":"));
            std::env::set_var("SUNLIT_TEST_DEVICE", weakenings);
            &**LAYER.get::<*const Faults>(b"SUNLIT_FAULTS").unwrap()
        };
        Self { faults, _lock }
    }

    fn objects(&self) -> i64 {
        self.faults.objects.load(std::sync::atomic::Ordering::SeqCst)
    }
}

/// What Sunlit warns of on this thread during `work`.
fn warnings(work: impl FnOnce()) -> Vec<String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let log = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_writer(file.reopen().unwrap());
    tracing::subscriber::with_default(log.finish(), work);
    std::fs::read_to_string(file.path()).unwrap().lines().map(Into::into).collect()
}
