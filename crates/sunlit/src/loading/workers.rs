//! The threads that take work off the game's.

use std::thread;

use crossbeam::channel::{Sender, unbounded};

/// A glTF file spreads its decoding over every core. A second reader lets small files overtake a large one.
const READERS: usize = 2;

/// Anything whose freeing may take a while.
pub(super) type Garbage = Box<dyn Send>;

pub(super) struct Workers {
    jobs: Sender<Box<dyn FnOnce() + Send>>,
    garbage: Sender<Garbage>,
}

impl Workers {
    pub fn new() -> Self {
        let (jobs, queue) = unbounded::<Box<dyn FnOnce() + Send>>();
        for queue in vec![queue; READERS] {
            thread::spawn(move || queue.into_iter().for_each(|job| job()));
        }
        // It has a thread of its own, so that memory does not wait behind long loads.
        let (garbage, bin) = unbounded::<Garbage>();
        thread::spawn(move || bin.into_iter().for_each(drop));
        Self { jobs, garbage }
    }

    pub fn run(&self, job: impl FnOnce() + Send + 'static) {
        _ = self.jobs.send(Box::new(job));
    }

    /// Drops `value` on another thread.
    pub fn discard(&self, value: impl Send + 'static) {
        _ = self.garbage.send(Box::new(value));
    }
}
