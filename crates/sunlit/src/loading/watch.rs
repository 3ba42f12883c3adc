//! Tells the loader which assets have had a file saved.
//!
//! It watches folders, because a file that is saved by renaming is a new file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::{Event, Key};
use crate::AssetError;

/// A save is several events, perhaps in several files. They count as one until the asset has been quiet this long.
const QUIET: Duration = Duration::from_millis(100);

/// Knows every asset's files from the start, so that watching can begin at any time.
#[derive(Default)]
pub(super) struct Watch(Arc<Mutex<Registry>>);

#[derive(Default)]
struct Registry {
    notify: Option<RecommendedWatcher>,
    /// The assets that a change to each path concerns. Its folder exists, is canonical, and is watched.
    triggers: BTreeMap<PathBuf, BTreeSet<Key>>,
    unwatchable: BTreeSet<PathBuf>,
}

/// One asset's files. Dropping it stops watching them.
pub(super) struct Sources {
    key: Key,
    registry: Weak<Mutex<Registry>>,
}

impl Watch {
    pub fn sources(&self, key: Key) -> Sources {
        Sources { key, registry: Arc::downgrade(&self.0) }
    }

    pub fn start(&self, loader: Sender<Event>) -> Result<(), AssetError> {
        let mut registry = lock(&self.0);
        if registry.notify.is_some() {
            return Ok(());
        }
        // The handler must not take the lock: whoever holds it may be waiting for the handler's thread.
        let (sender, events) = unbounded();
        let notify = notify::recommended_watcher(move |event| _ = sender.send(event));
        registry.notify = Some(notify.map_err(|error| AssetError::Unwatchable(error.to_string()))?);
        registry.folders().iter().for_each(|folder| registry.watch(folder));
        let registry = Arc::downgrade(&self.0);
        std::thread::spawn(move || debounce(&events, &registry, &loader));
        Ok(())
    }
}

impl Sources {
    /// Call it before reading `file`, so that no save falls between the reading and the watching.
    pub fn add(&self, file: &Path) {
        let Some(registry) = self.registry.upgrade() else { return };
        // A symbolic link changes when it is replaced, and when its target is.
        let triggers: BTreeSet<PathBuf> = trigger_of(file).into_iter().chain(file.canonicalize().ok()).collect();
        let mut registry = lock(&registry);
        for trigger in triggers {
            // Even a known folder is watched again, because it may have been deleted and made anew.
            trigger.parent().inspect(|folder| registry.watch(folder));
            registry.triggers.entry(trigger).or_default().insert(self.key);
        }
    }
}

impl Drop for Sources {
    fn drop(&mut self) {
        let Some(registry) = self.registry.upgrade() else { return };
        let mut registry = lock(&registry);
        let folders_before = registry.folders();
        registry.triggers.retain(|_, assets| {
            assets.remove(&self.key);
            !assets.is_empty()
        });
        let folders = registry.folders();
        if let Some(notify) = &mut registry.notify {
            folders_before.difference(&folders).for_each(|folder| _ = notify.unwatch(folder));
        }
    }
}

impl Registry {
    fn folders(&self) -> BTreeSet<PathBuf> {
        let folders: BTreeSet<&Path> = self.triggers.keys().filter_map(|trigger| trigger.parent()).collect();
        folders.into_iter().map(Path::to_owned).collect()
    }

    fn watch(&mut self, folder: &Path) {
        if let Some(notify) = &mut self.notify
            && let Err(error) = notify.watch(folder, RecursiveMode::NonRecursive)
            && self.unwatchable.insert(folder.to_owned())
        {
            tracing::warn!("edits in {} will go unnoticed: {error}", folder.display());
        }
    }

    fn concerned_by(&self, event: &notify::Event) -> BTreeSet<Key> {
        if event.need_rescan() {
            return self.triggers.values().flatten().copied().collect();
        }
        // The path may be that of a whole folder, which was moved or deleted.
        let under = |path: &PathBuf| -> Vec<Key> {
            let triggers = self.triggers.range(path.clone()..).take_while(|(trigger, _)| trigger.starts_with(path));
            triggers.flat_map(|(_, assets)| assets).copied().collect()
        };
        event.paths.iter().flat_map(under).collect()
    }
}

/// The file under its canonical folder. If that is missing, the outermost folder that must appear first.
fn trigger_of(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    file.ancestors().find_map(|path| Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?)))
}

/// Runs until the watcher, and with it the sender of `events`, is dropped.
fn debounce(
    events: &Receiver<notify::Result<notify::Event>>,
    registry: &Weak<Mutex<Registry>>,
    loader: &Sender<Event>,
) {
    let mut deadlines: BTreeMap<Key, Instant> = BTreeMap::new();
    loop {
        let received = match deadlines.values().min() {
            Some(&deadline) => events.recv_deadline(deadline),
            None => events.recv().map_err(RecvTimeoutError::from),
        };
        match received {
            Ok(Ok(event)) if !is_read(event.kind) => {
                let Some(registry) = registry.upgrade() else { return };
                let assets = lock(&registry).concerned_by(&event);
                deadlines.extend(assets.into_iter().map(|key| (key, Instant::now() + QUIET)));
            }
            Ok(Err(error)) => tracing::warn!("an edit to a file may have gone unnoticed: {error}"),
            Ok(Ok(_)) | Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        let now = Instant::now();
        for (key, _) in deadlines.extract_if(.., |_, deadline| *deadline <= now) {
            _ = loader.send(Event::Changed(key));
        }
    }
}

/// Loading reads the files, which must not start another load.
fn is_read(kind: EventKind) -> bool {
    matches!(kind, EventKind::Access(access) if access != AccessKind::Close(AccessMode::Write))
}

fn lock(registry: &Mutex<Registry>) -> MutexGuard<'_, Registry> {
    registry.lock().unwrap_or_else(PoisonError::into_inner)
}
