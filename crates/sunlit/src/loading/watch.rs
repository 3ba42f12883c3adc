//! Tells the loader which assets have had a file saved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use crossbeam::channel::Sender;
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};

use super::event::{Event, Key};
use crate::{AssetError, debounce};

/// Events in an asset's files that are closer together than this are one save.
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
        let weak = Arc::downgrade(&self.0);
        let keys_of = move |event: &notify::Event| match weak.upgrade() {
            Some(registry) => lock(&registry).concerned_by(event),
            None => Vec::new(),
        };
        let notify = debounce::watcher(QUIET, keys_of, move |key| _ = loader.send(Event::Changed(key)));
        registry.notify = Some(notify.map_err(|error| AssetError::Unwatchable(error.to_string()))?);
        for folder in registry.folders() {
            registry.watch(&folder);
        }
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
            if let Some(folder) = trigger.parent() {
                registry.watch(folder);
            }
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
            for folder in folders_before.difference(&folders) {
                _ = notify.unwatch(folder);
            }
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

    fn concerned_by(&self, event: &notify::Event) -> Vec<Key> {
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

fn lock(registry: &Mutex<Registry>) -> MutexGuard<'_, Registry> {
    registry.lock().unwrap_or_else(PoisonError::into_inner)
}
