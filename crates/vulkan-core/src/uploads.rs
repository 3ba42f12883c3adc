use std::collections::VecDeque;
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;

use ash::vk;

use crate::sync::lock;
use crate::{Buffer, Device, Memory, Recorder, Result};

/// A streaming frame uploads up to this much itself, so that a small asset shows in the frame that adds it.
const MAX_INLINE_BYTES: usize = 256 << 10;
/// And this much more of meshes, since a game that edits one expects to see that at once.
const MAX_INLINE_MESH_BYTES: usize = 2 << 20;
pub(crate) const UPLOAD_PIECE_BYTES: usize = 2 << 20;
const MIN_PIECEWISE_BYTES: usize = 32 << 20;

struct Job {
    bytes: usize,
    /// The slot for its result. The job is cancelled once that has been dropped.
    wanted: Weak<dyn Send + Sync>,
    run: Box<dyn FnOnce(&mut Recorder) + Send + Sync>,
}

/// The upload thread's finished recording. On a game's own device, only a frame's thread may submit it. Nothing can be
/// freed while it is open, so the next frame of any renderer submits it.
struct Parked(Mutex<Result<Option<Recorder>>>);

impl Parked {
    fn submit(&self) {
        let mut state = lock(&self.0);
        if let Some(recorder) = state.as_mut().ok().and_then(Option::take) {
            *state = recorder.submit().map(|_| None);
        }
    }
}

/// Prepares and uploads assets on another thread, within a byte budget per frame. With no budget, the frame does it
/// all.
#[derive(Default)]
pub struct Uploads {
    budget: Option<usize>,
    bytes_at_once: usize,
    mesh_bytes_at_once: usize,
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
    /// Collects what the thread has finished. With no `budget` of bytes, it finishes every job.
    pub fn begin_frame(&mut self, recorder: &mut Recorder, budget: Option<usize>) -> Result<()> {
        self.budget = budget;
        self.bytes_at_once = budget.map_or(usize::MAX, |budget| budget.min(MAX_INLINE_BYTES));
        self.mesh_bytes_at_once = budget.map_or(0, |budget| budget.min(MAX_INLINE_MESH_BYTES));
        if let Some((thread, jobs)) = self.working.take_if(|(thread, _)| budget.is_none() || thread.is_finished()) {
            let own = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            own.submit();
            std::mem::replace(&mut *lock(&own.0), Ok(None))?;
            self.finished += jobs;
        }
        let deferred = std::mem::take(&mut *lock(&recorder.device().0.deferred_submits));
        for submit in deferred {
            submit();
        }
        if budget.is_none() {
            for job in self.waiting.drain(..) {
                (job.run)(recorder);
            }
            self.finished = self.queued;
        }
        Ok(())
    }

    /// Lets the next job run at once if it has these many `bytes`, as far as the frame's allowance for meshes goes.
    pub fn allow_mesh(&mut self, bytes: usize) {
        if let Some(left) = self.mesh_bytes_at_once.checked_sub(bytes) {
            self.mesh_bytes_at_once = left;
            self.bytes_at_once += bytes;
        }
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
        let place = Arc::downgrade(&result);
        let wanted = Arc::downgrade(&result);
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

    /// Hands the thread this frame's budget of jobs, and at least one, unless it is still busy.
    ///
    /// The frame must have been submitted, so that its commands run before those of the jobs.
    pub fn end_frame(&mut self, device: &Device) {
        if self.working.is_some() || self.waiting.is_empty() {
            return;
        }
        let count = self.jobs_within_budget().max(1);
        let jobs: Vec<Job> = self.waiting.drain(..count).collect();
        let device = device.clone();
        let thread = std::thread::spawn(move || {
            let mut recorder = Recorder::new(&device)?;
            recorder.barrier();
            for job in jobs {
                (job.run)(&mut recorder);
            }
            let parked = Arc::new(Parked(Mutex::new(Ok(Some(recorder)))));
            if device.0.instance.is_borrowed {
                // A strong reference would keep the device alive through its own list.
                let weak = Arc::downgrade(&parked);
                lock(&device.0.deferred_submits).push(Box::new(move || {
                    if let Some(parked) = weak.upgrade() {
                        parked.submit();
                    }
                }));
            } else {
                parked.submit();
            }
            Ok(parked)
        });
        self.working = Some((thread, count as u64));
    }

    fn jobs_within_budget(&self) -> usize {
        let mut total = 0;
        for (index, job) in self.waiting.iter().enumerate() {
            let is_cancelled = job.wanted.strong_count() == 0;
            total += if is_cancelled { 0 } else { job.bytes };
            if self.budget.is_some_and(|budget| total > budget) {
                return index;
            }
        }
        self.waiting.len()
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

/// Fills a large new buffer through one small staging buffer, and waits for each piece. Frames run between the pieces,
/// and none has to free a large mapping.
pub(crate) struct PieceWriter<'a> {
    device: Device,
    staging: Buffer,
    target: &'a Buffer,
    written: u64,
}

impl<'a> PieceWriter<'a> {
    /// `None` if the buffer is small, or if the device is a game's own, which takes submissions only from a frame.
    pub fn for_buffer(device: &Device, target: &'a Buffer) -> Result<Option<Self>> {
        if target.size() <= MIN_PIECEWISE_BYTES || device.0.instance.is_borrowed {
            return Ok(None);
        }
        let staging = Buffer::new(device, "staging", UPLOAD_PIECE_BYTES, Memory::Staging)?;
        Ok(Some(Self { device: device.clone(), staging, target, written: 0 }))
    }

    /// Appends at most [`UPLOAD_PIECE_BYTES`].
    pub fn write(&mut self, piece: &[u8]) -> Result<()> {
        let region = vk::BufferCopy::default().dst_offset(self.written).size(piece.len() as u64);
        self.written += region.size;
        assert!(!piece.is_empty() && self.written <= self.target.size() as u64);
        self.staging.write(0, piece)?;
        let recorder = Recorder::new(&self.device)?;
        // SAFETY: the region is inside both buffers.
        unsafe {
            recorder.raw().cmd_copy_buffer(recorder.commands(), self.staging.raw(), self.target.raw(), &[region])
        };
        recorder.submit()?.wait().map(drop)
    }
}
