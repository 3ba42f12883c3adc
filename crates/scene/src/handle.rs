use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use watch::{AssetEvent, AssetId, Inbox};

/// A shared asset: a mesh, material, texture or environment map.
///
/// Clones point at the same asset, and every entity that uses it sees a change to it. Renderers upload it on first
/// use and free their copy when the last handle is dropped, so a handle is never stale and suits any renderer.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let paint = Handle::new(Material::diffuse([0.8, 0.1, 0.1]));
/// let materials = Materials::new(paint.clone());
/// paint.edit(|paint| paint.base_color = Vec3::Z);
/// assert_eq!(materials.0[0].get().base_color, Vec3::Z);
/// ```
pub struct Handle<T>(Arc<Shared<T>>);

struct Shared<T> {
    value: Mutex<Arc<T>>,
    watchers: Mutex<Vec<Weak<Mutex<Inbox>>>>,
}

impl<T> Handle<T> {
    /// Shares `value`.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Shared { value: Mutex::new(Arc::new(value)), watchers: Mutex::default() }))
    }

    /// The asset as it is now. Later changes do not affect the returned value.
    pub fn get(&self) -> Arc<T> {
        lock(&self.0.value).clone()
    }

    /// Replaces the asset.
    pub fn set(&self, value: T) {
        *lock(&self.0.value) = Arc::new(value);
        self.0.notify(AssetEvent::Changed(self.0.id()));
    }

    /// Replaces the asset with a changed copy.
    pub fn edit(&self, change: impl FnOnce(&mut T))
    where
        T: Clone,
    {
        let mut value = T::clone(&self.get());
        change(&mut value);
        self.set(value);
    }
}

impl<T> Shared<T> {
    fn id(&self) -> AssetId {
        AssetId(std::ptr::from_ref(self).addr())
    }

    fn notify(&self, event: AssetEvent) {
        for watcher in lock(&self.watchers).iter().filter_map(Weak::upgrade) {
            lock(&watcher).push(event);
        }
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        self.notify(AssetEvent::Dropped(self.id()));
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Handle({:#x})", self.0.id().0)
    }
}

impl<T> From<T> for Handle<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

/// How a renderer learns that an asset changed or was dropped, without scanning for it.
pub mod watch {
    use std::collections::HashSet;
    use std::sync::{Arc, Mutex, Weak};

    use super::{Handle, Shared, lock};

    /// Names an asset for as long as a [`Handle`] or a [`Watched`] of it exists.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub struct AssetId(pub(super) usize);

    impl AssetId {
        /// The id of the asset behind `handle`.
        pub fn of<T>(handle: &Handle<T>) -> Self {
            handle.0.id()
        }
    }

    /// What happened to a watched asset.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum AssetEvent {
        /// It has a new value.
        Changed(AssetId),
        /// Its last handle is gone.
        Dropped(AssetId),
    }

    /// It holds at most two events for each watched asset, however long it goes unread.
    #[derive(Default)]
    pub(super) struct Inbox {
        events: Vec<AssetEvent>,
        changed: HashSet<AssetId>,
    }

    impl Inbox {
        pub fn push(&mut self, event: AssetEvent) {
            let is_new = match event {
                AssetEvent::Changed(id) => self.changed.insert(id),
                AssetEvent::Dropped(_) => true,
            };
            if is_new {
                self.events.push(event);
            }
        }
    }

    /// Collects the events of the assets that it watches.
    #[derive(Default)]
    pub struct Watcher {
        inbox: Arc<Mutex<Inbox>>,
    }

    impl Watcher {
        /// Starts watching. Read the value after this call, so that no change falls in between.
        pub fn watch<T>(&self, handle: &Handle<T>) -> Watched<T> {
            let (mut watchers, own) = (lock(&handle.0.watchers), Arc::downgrade(&self.inbox));
            // An asset that never changes would otherwise keep every watcher that it has outlived.
            watchers.retain(|watcher| watcher.strong_count() > 0 && !watcher.ptr_eq(&own));
            watchers.push(own);
            Watched(Arc::downgrade(&handle.0))
        }

        /// The events since the last call, each once, oldest first.
        pub fn events(&self) -> Vec<AssetEvent> {
            std::mem::take(&mut *lock(&self.inbox)).events
        }
    }

    /// Keeps an asset's id from being reused, but not the asset alive.
    pub struct Watched<T>(Weak<Shared<T>>);

    impl<T> Watched<T> {
        /// The asset's value, unless it has been dropped.
        pub fn get(&self) -> Option<Arc<T>> {
            self.0.upgrade().map(|shared| Handle(shared).get())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::watch::*;
    use super::*;

    #[test]
    fn a_watcher_hears_of_changes_once_and_of_the_last_drop() {
        let (watcher, handle) = (Watcher::default(), Handle::new(1));
        let (watched, id, other) = (watcher.watch(&handle), AssetId::of(&handle), handle.clone());
        handle.set(2);
        other.edit(|value| *value += 1);
        drop(handle);
        assert_eq!(watcher.events(), [AssetEvent::Changed(id)]);
        assert_eq!(watched.get().as_deref(), Some(&3));
        drop(other);
        assert_eq!(watcher.events(), [AssetEvent::Dropped(id)]);
        assert_eq!(watched.get(), None);
    }

    #[test]
    fn an_asset_forgets_the_watchers_that_it_outlives() {
        let handle = Handle::new(1);
        for _ in 0..10 {
            Watcher::default().watch(&handle);
        }
        assert_eq!(lock(&handle.0.watchers).len(), 1);
    }
}
