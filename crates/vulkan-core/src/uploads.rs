use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;

use crate::device::lock;
use crate::{Device, Recorder, Result};

/// What a streaming frame uploads itself, so that a small asset shows on the frame that brings it.
const MAX_INLINE_BYTES: usize = 256 << 10;

struct Job {
    bytes: usize,
    /// Its result's place, which lives as long as someone wants it.
    wanted: Weak<dyn Send + Sync>,
    run: Box<dyn FnOnce(&mut Recorder) + Send + Sync>,
}

/// The thread's recording, on a device where only a frame's thread may submit. Nothing is freed while it is open, so the
/// next frame of any renderer submits it.
pub(crate) struct Parked(Mutex<Result<Option<Recorder>>>);

impl Parked {
    fn submit(&self) {
        let mut state = lock(&self.0);
        if let Some(recorder) = state.as_mut().ok().and_then(Option::take) {
            *state = recorder.submit().map(|_| None);
        }
    }
}

/// Prepares and uploads assets on another thread, so many bytes each frame. Without a budget, the frame does it all.
#[derive(Default)]
pub struct Uploads {
    budget: Option<usize>,
    bytes_at_once: usize,
    waiting: VecDeque<Job>,
    /// The thread, and how many jobs it took.
    working: Option<(JoinHandle<Result<Arc<Parked>>>, u64)>,
    queued: u64,
    finished: u64,
}

/// An asset on its way to the GPU. Dropping it cancels what has not begun.
pub struct Upload<T> {
    ticket: u64,
    result: Arc<Mutex<Option<Result<T>>>>,
}

impl<T> Upload<T> {
    /// The asset, once its commands are certain to run before the frame's.
    pub fn take(&self, uploads: &Uploads) -> Option<Result<T>> {
        (self.ticket <= uploads.finished).then(|| lock(&self.result).take()).flatten()
    }
}

impl Uploads {
    /// Takes in what the thread has finished. With no `budget` of bytes, it finishes everything.
    pub fn begin_frame(&mut self, recorder: &mut Recorder, budget: Option<usize>) -> Result<()> {
        self.budget = budget;
        self.bytes_at_once = budget.map_or(usize::MAX, |budget| budget.min(MAX_INLINE_BYTES));
        if let Some((thread, jobs)) = self.working.take_if(|(thread, _)| budget.is_none() || thread.is_finished()) {
            let own = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            own.submit();
            std::mem::replace(&mut *lock(&own.0), Ok(None))?;
            self.finished += jobs;
        }
        let others = std::mem::take(&mut *lock(&recorder.device().0.parked));
        others.iter().filter_map(Weak::upgrade).for_each(|parked| parked.submit());
        if budget.is_none() {
            self.waiting.drain(..).for_each(|job| (job.run)(recorder));
            self.finished = self.queued;
        }
        Ok(())
    }

    /// Runs `job`, which uploads about this many `bytes`, now or later.
    pub fn start<T: Send + 'static>(
        &mut self,
        recorder: &mut Recorder,
        bytes: usize,
        job: impl FnOnce(&mut Recorder) -> Result<T> + Send + Sync + 'static,
    ) -> Upload<T> {
        if let Some(left) = self.bytes_at_once.checked_sub(bytes) {
            self.bytes_at_once = left;
            return Upload { ticket: 0, result: Arc::new(Mutex::new(Some(job(recorder)))) };
        }
        let result = Arc::new(Mutex::new(None));
        let (place, wanted) = (Arc::downgrade(&result), Arc::downgrade(&result));
        let run = move |recorder: &mut Recorder| {
            if let Some(result) = place.upgrade() {
                let value = job(recorder);
                *lock(&result) = Some(value);
            }
        };
        self.waiting.push_back(Job { bytes, wanted, run: Box::new(run) });
        self.queued += 1;
        Upload { ticket: self.queued, result }
    }

    /// Hands the thread this frame's share, unless it is still busy. A share is at least one job.
    ///
    /// The frame must have been submitted, so that its commands run before those of the jobs.
    pub fn end_frame(&mut self, device: &Device) {
        if self.working.is_some() || self.waiting.is_empty() {
            return;
        }
        let mut left = self.budget.unwrap_or(usize::MAX);
        let costs = self.waiting.iter().map(|job| if job.wanted.strong_count() > 0 { job.bytes } else { 0 });
        let affordable = costs.map_while(|bytes| left.checked_sub(bytes).map(|rest| left = rest));
        let count = affordable.count().max(1);
        let (jobs, device): (Vec<Job>, Device) = (self.waiting.drain(..count).collect(), device.clone());
        let thread = std::thread::spawn(move || {
            let mut recorder = Recorder::new(&device)?;
            recorder.barrier();
            jobs.into_iter().for_each(|job| (job.run)(&mut recorder));
            let parked = Arc::new(Parked(Mutex::new(Ok(Some(recorder)))));
            if device.0.instance.is_borrowed {
                lock(&device.0.parked).push(Arc::downgrade(&parked));
            } else {
                parked.submit();
            }
            Ok(parked)
        });
        self.working = Some((thread, count as u64));
    }
}

impl Drop for Uploads {
    fn drop(&mut self) {
        // The thread holds the device, which must not be in use while the process exits.
        if let Some((thread, _)) = self.working.take() {
            let _ = thread.join();
        }
    }
}
