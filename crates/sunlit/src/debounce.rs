//! Turns the file system's events into saves.
//!
//! A save is several events, such as a truncation and a write, perhaps in several files. Watch folders and not files,
//! because a file that is saved by renaming is a new file.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, unbounded};
use notify::event::{AccessKind, AccessMode};
use notify::{Event, EventKind, RecommendedWatcher};

/// A watcher that calls `on_save` for a key once no event has concerned that key for the `quiet` time.
///
/// Both functions run on a thread that ends when the watcher is dropped. It is not notify's own thread, so they may
/// take a lock that is held around calls to the watcher.
pub(crate) fn watcher<K: Ord>(
    quiet: Duration,
    keys_of: impl Fn(&Event) -> Vec<K> + Send + 'static,
    on_save: impl Fn(K) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    let (sender, events) = unbounded();
    let watcher = notify::recommended_watcher(move |event| _ = sender.send(event))?;
    std::thread::spawn(move || debounce(&events, quiet, keys_of, on_save));
    Ok(watcher)
}

fn debounce<K: Ord>(
    events: &Receiver<notify::Result<Event>>,
    quiet: Duration,
    keys_of: impl Fn(&Event) -> Vec<K>,
    on_save: impl Fn(K),
) {
    let mut deadlines: BTreeMap<K, Instant> = BTreeMap::new();
    loop {
        let received = match deadlines.values().min() {
            Some(&deadline) => events.recv_deadline(deadline),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        match received {
            Ok(Ok(event)) if !is_read(event.kind) => {
                for key in keys_of(&event) {
                    deadlines.insert(key, Instant::now() + quiet);
                }
            }
            Ok(Err(error)) => tracing::warn!("an edit to a file may have gone unnoticed: {error}"),
            Ok(Ok(_)) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let now = Instant::now();
        for (key, _) in deadlines.extract_if(.., |_, deadline| *deadline <= now) {
            on_save(key);
        }
    }
}

/// A reload reads the files, which must not start another reload.
fn is_read(kind: EventKind) -> bool {
    matches!(kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
}
