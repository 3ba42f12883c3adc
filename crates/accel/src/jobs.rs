//! Launches the shaders under `geometry/`, as `geometry/jobs.glsl` describes.

use bytemuck::Pod;
use sunlit_pipelines::{Pipelines, Program};
use sunlit_shaders::layout::JobList;
use sunlit_vulkan_core::{Buffer, Recorder, Result};

const WORKGROUP: [u32; 2] = [64, 1];
/// The largest workgroup count in one dimension that every device supports.
const MAX_ROWS: usize = 65_535;
/// Enough to fill a large GPU. More would mostly idle where jobs differ in size.
const MAX_THREADS: u32 = 1 << 20;
const MIN_THREADS_PER_JOB: u32 = 1024;

/// Jobs on the GPU.
pub(crate) struct Jobs {
    buffer: Buffer,
    count: usize,
    stride: usize,
}

impl Jobs {
    pub fn upload<T: Pod>(recorder: &mut Recorder, jobs: &[T]) -> Result<Self> {
        Ok(Self { buffer: recorder.upload("geometry jobs", jobs)?, count: jobs.len(), stride: size_of::<T>() })
    }

    /// Runs the shader at this path after a barrier, with up to `threads` for each job.
    pub fn run(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        shader: &'static str,
        list: JobList,
        threads: u32,
    ) -> Result<()> {
        recorder.barrier();
        for first in (0..self.count).step_by(MAX_ROWS) {
            let list = JobList { jobs: self.buffer.address() + (first * self.stride) as u64, ..list };
            launch(recorder, pipelines, shader, list, [threads, (self.count - first).min(MAX_ROWS) as u32])?;
        }
        Ok(())
    }
}

pub(crate) fn launch(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    shader: &'static str,
    list: JobList,
    [threads, rows]: [u32; 2],
) -> Result<()> {
    let pipeline = pipelines.get(Program::compute(shader, WORKGROUP))?;
    let threads = threads.clamp(1, (MAX_THREADS / rows).max(MIN_THREADS_PER_JOB));
    recorder.launch(&pipeline, &list, [threads, rows]);
    Ok(())
}
