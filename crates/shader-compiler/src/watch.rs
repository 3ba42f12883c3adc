use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use crossbeam::channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher as _};

use crate::{CompileError, Sources};

/// A save is several events, such as a truncation and a write. They count as one until it has been quiet this long.
const QUIET: Duration = Duration::from_millis(60);

enum Signal {
    Changed,
    Stop,
}

/// Waits for edits to shaders. It watches folders, because a file that is saved by renaming is a new file.
pub struct Watcher {
    notify: notify::RecommendedWatcher,
    signals: Receiver<Signal>,
    roots: Vec<PathBuf>,
    elsewhere: BTreeSet<PathBuf>,
}

/// Ends a [`Watcher`]'s wait when dropped.
pub struct WatcherStop(Sender<Signal>);

impl Drop for WatcherStop {
    fn drop(&mut self) {
        let _ = self.0.send(Signal::Stop);
    }
}

impl Watcher {
    /// Starts watching the folders of `sources`.
    pub fn new(sources: &Sources) -> Result<(Self, WatcherStop), CompileError> {
        let (sender, signals) = unbounded();
        let stop = WatcherStop(sender.clone());
        let report = move |event: notify::Result<notify::Event>| {
            // Compiling reads the files, which must not start another compile.
            let is_read = matches!(event.map(|event| event.kind), Ok(EventKind::Access(kind)) if kind != AccessKind::Close(AccessMode::Write));
            if !is_read {
                let _ = sender.send(Signal::Changed);
            }
        };
        let mut notify = notify::recommended_watcher(report).map_err(CompileError::new)?;
        let mut roots = Vec::new();
        for folder in sources.folders() {
            let root = folder.canonicalize().map_err(|error| CompileError::about(folder, error))?;
            notify.watch(&root, RecursiveMode::Recursive).map_err(|error| CompileError::about(folder, error))?;
            roots.push(root);
        }
        Ok((Self { notify, signals, roots, elsewhere: BTreeSet::new() }, stop))
    }

    /// Also watches every file that a compile has asked for, failed ones included. Says whether that is new ground.
    pub fn follow(&mut self, sources: &Sources) -> bool {
        let before = self.elsewhere.len();
        for file in sources.files_read() {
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
    pub fn wait(&self) -> bool {
        let mut signal = self.signals.recv().unwrap_or(Signal::Stop);
        while matches!(signal, Signal::Changed) {
            match self.signals.recv_timeout(QUIET) {
                Ok(next) => signal = next,
                Err(error) => return error == RecvTimeoutError::Timeout,
            }
        }
        false
    }
}
