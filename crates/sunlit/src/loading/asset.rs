use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crossbeam::channel::Sender;

use super::event::{Event, Key};
use crate::{Error, Handle};

/// A file that a [`Loader`](crate::Loader) is loading or has loaded. Clones are the same asset.
///
/// It changes only during [`Loader::update`](crate::Loader::update). Once the last clone is dropped, the file is no
/// longer watched, and the contents live only as long as other handles to them do.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let (mut world, mut loader) = (World::new(), Loader::new());
/// let robot = loader.load_gltf("examples/robot.gltf");
/// loader.wait(&mut world);
/// assert_eq!(robot.get().unwrap().get().animations[0].name(), "wave");
/// ```
pub struct Asset<T>(Arc<Lease<T>>);

/// How the latest attempt to read an [`Asset`] went.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let (mut world, mut loader) = (World::new(), Loader::new());
/// let missing = loader.load_texture("missing.png");
/// loader.wait(&mut world);
/// assert!(matches!(missing.state(), LoadState::Failed(_)));
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum LoadState {
    /// The first attempt has not finished. A reload does not come back to this.
    Loading,
    /// The contents are those of the file.
    Ready,
    /// The file could not be loaded. If it was good before, [`Asset::get`] still has that version.
    Failed(Arc<Error>),
}

/// The game's reference to a slot. Dropping it tells the loader.
struct Lease<T> {
    slot: Arc<Slot<T>>,
    key: Key,
    loader: Sender<Event>,
}

/// What the game and the loader share.
pub(super) struct Slot<T> {
    pub path: PathBuf,
    pub content: OnceLock<Handle<T>>,
    pub version: AtomicU64,
    state: Mutex<LoadState>,
}

impl<T> Asset<T> {
    pub(super) fn new(path: PathBuf, key: Key, loader: Sender<Event>) -> Self {
        let slot = Slot { path, content: OnceLock::new(), version: 0.into(), state: Mutex::new(LoadState::Loading) };
        Self(Arc::new(Lease { slot: Arc::new(slot), key, loader }))
    }

    pub(super) fn slot(&self) -> &Arc<Slot<T>> {
        &self.0.slot
    }

    /// Whether it is loading, ready or has failed.
    pub fn state(&self) -> LoadState {
        self.slot().state().clone()
    }

    /// The last good contents, if there have been any. The handle stays the same through reloads.
    pub fn get(&self) -> Option<Handle<T>> {
        self.slot().content.get().cloned()
    }

    /// How often it has loaded without an error: 0 at first, 1 once it is ready, and one more after each reload.
    pub fn version(&self) -> u64 {
        self.slot().version.load(Ordering::Acquire)
    }

    /// The file, as it was given.
    pub fn path(&self) -> &Path {
        &self.slot().path
    }
}

impl<T> Slot<T> {
    pub fn state(&self) -> MutexGuard<'_, LoadState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Drop for Lease<T> {
    fn drop(&mut self) {
        _ = self.loader.send(Event::Released(self.key));
    }
}

impl<T> Clone for Asset<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Asset<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Asset<T> {}

impl<T> fmt::Debug for Asset<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Asset({:?}, {:?})", self.path(), self.state())
    }
}
