//! What other threads send to the loader.

use std::sync::Arc;

use crate::Handle;

/// Names an asset within its loader.
pub(super) type Key = u64;

pub(super) enum Event {
    /// A background job has read the asset's files.
    Read(Key, Commit),
    /// One of them was saved.
    Changed(Key),
    /// The game has dropped its last `Asset`.
    Released(Key),
}

/// Makes a change visible, and returns what it displaced.
pub(super) type Commit = Box<dyn FnOnce() -> Garbage + Send>;

/// Anything whose freeing may take a while.
pub(super) type Garbage = Box<dyn Send>;

/// The commit that gives `handle` a new value.
pub(super) fn replace<T: Send + Sync + 'static>(handle: Handle<T>, value: T) -> Commit {
    Box::new(move || {
        let displaced: Arc<T> = handle.get();
        handle.set(value);
        Box::new((displaced, handle))
    })
}
