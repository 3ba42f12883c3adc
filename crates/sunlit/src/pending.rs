use sunlit_vulkan_core::{Buffer, Result as GpuResult, Submission};

use crate::{Error, PassTime};

/// A result that the GPU is computing. It reflects the world at the time of the call, and may be kept or dropped
/// freely.
///
/// ```no_run
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let pending = renderer.lines_of_sight(&mut world, &[Ray::between(Vec3::ZERO, Vec3::X)])?;
/// // On a later frame:
/// if let Some(is_clear) = pending.poll()? {
///     println!("{is_clear:?}");
/// }
/// # Ok::<(), sunlit::Error>(())
/// ```
#[must_use = "poll it or wait for it"]
pub struct Pending<T> {
    submission: Submission,
    results: Buffer,
    read: fn(&Buffer) -> GpuResult<T>,
}

impl<T> Pending<T> {
    pub(crate) fn new(submission: Submission, results: Buffer, read: fn(&Buffer) -> GpuResult<T>) -> Self {
        Self { submission, results, read }
    }

    /// The result, if the GPU has finished. It never blocks.
    pub fn poll(&self) -> Result<Option<T>, Error> {
        Ok(self.submission.is_finished()?.then(|| (self.read)(&self.results)).transpose()?)
    }

    /// Blocks until the result is ready, which is after any frames that were drawn before.
    pub fn wait(&self) -> Result<T, Error> {
        self.submission.wait()?;
        Ok((self.read)(&self.results)?)
    }

    /// Blocks like [`wait`](Self::wait), and returns the GPU time of each pass that it took.
    pub fn pass_times(&self) -> Result<Vec<PassTime>, Error> {
        Ok(self.submission.wait()?)
    }
}
