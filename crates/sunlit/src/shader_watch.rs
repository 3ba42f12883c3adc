//! Waits for edits to shaders.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam::channel::{Receiver, Sender, unbounded};
use notify::{RecursiveMode, Watcher as _};
use sunlit_shader_compiler::Sources;

use crate::{Error, debounce};

/// Events closer together than this are one save.
const QUIET: Duration = Duration::from_millis(60);

#[derive(PartialEq)]
enum Signal {
    Saved,
    Stop,
}

pub(crate) struct Watcher {
    notify: notify::RecommendedWatcher,
    signals: Receiver<Signal>,
    roots: Vec<PathBuf>,
    /// The folders of includes outside the roots.
    elsewhere: BTreeSet<PathBuf>,
}

/// Ends a [`Watcher`]'s wait when dropped.
pub(crate) struct WatcherStop(Sender<Signal>);

impl Drop for WatcherStop {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Stop);
    }
}

impl Watcher {
    /// Starts watching the folders of `sources`.
    pub fn new(sources: &Sources) -> Result<(Self, WatcherStop), Error> {
        let (sender, signals) = unbounded();
        let stop = WatcherStop(sender.clone());
        let notify = debounce::watcher(QUIET, |_| vec![()], move |()| _ = sender.send(Signal::Saved));
        let mut notify = notify.map_err(|error| Error::Shader(error.to_string()))?;
        let mut roots = Vec::new();
        for folder in sources.folders() {
            let root = folder.canonicalize().map_err(|error| about(folder, error))?;
            notify.watch(&root, RecursiveMode::Recursive).map_err(|error| about(folder, error))?;
            roots.push(root);
        }
        Ok((Self { notify, signals, roots, elsewhere: BTreeSet::new() }, stop))
    }

    /// Also watches every file that a compile has asked for, failed ones included. Returns whether it added a folder.
    pub fn follow(&mut self, sources: &Sources) -> bool {
        let before = self.elsewhere.len();
        // A symbolic link changes when its target does.
        for file in sources.files_read().into_iter().flat_map(|file| [file.canonicalize().ok(), Some(file)]).flatten() {
            // A missing include may be in a folder that is missing too.
            let Some(folder) = file.ancestors().skip(1).find_map(|folder| folder.canonicalize().ok()) else { continue };
            if !self.roots.iter().any(|root| folder.starts_with(root))
                && self.elsewhere.insert(folder.clone())
                && let Err(error) = self.notify.watch(&folder, RecursiveMode::NonRecursive)
            {
                tracing::warn!("edits in {} will go unnoticed: {error}", folder.display());
            }
        }
        self.elsewhere.len() > before
    }

    /// Blocks until something has been saved. Returns false once it is told to stop.
    pub fn wait(&mut self) -> bool {
        // One compile covers all the saves that came during the last.
        let is_saved =
            self.signals.recv() == Ok(Signal::Saved) && self.signals.try_iter().all(|signal| signal == Signal::Saved);
        self.renew();
        is_saved
    }

    /// A folder that was deleted and made anew is watched no more. One that is still missing is the compile's to report.
    fn renew(&mut self) {
        let roots = self.roots.iter().map(|root| (root, RecursiveMode::Recursive));
        for (folder, mode) in roots.chain(self.elsewhere.iter().map(|folder| (folder, RecursiveMode::NonRecursive))) {
            let _ = self.notify.unwatch(folder);
            let _ = self.notify.watch(folder, mode);
        }
    }
}

fn about(folder: &Path, error: impl Display) -> Error {
    Error::Shader(format!("{}: {error}", folder.display()))
}
