use sunlit_pipelines::{Encoder, Program};
use sunlit_shaders::layout::{self, CACHE_SLOTS, CacheCell, CacheJob, CacheSample, CacheSums, TRAINING_VERTICES};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};

use super::WORKGROUP;
use crate::resizable::Resizable;

const GATHER: Program = Program::compute("light_cache/radiance_gather.comp", WORKGROUP);
const SUM: Program = Program::compute("light_cache/radiance_sum.comp", WORKGROUP);
const BLEND: Program = Program::compute("light_cache/radiance_blend.comp", WORKGROUP);

/// A hash grid of bounce light, in which paths end.
pub(super) struct RadianceCache {
    checksums: Buffer,
    cells: Buffer,
    sums: Buffer,
    samples: Resizable,
}

impl RadianceCache {
    pub const PROGRAMS: [Program; 3] = [GATHER, SUM, BLEND];

    pub fn new(recorder: &mut Recorder) -> Result<Self> {
        let buffer =
            |name: &str, bytes: usize| Buffer::new(recorder.device(), name, CACHE_SLOTS as usize * bytes, Memory::Gpu);
        let cache = Self {
            checksums: buffer("radiance cache's keys", size_of::<u32>())?,
            cells: buffer("radiance cache", size_of::<CacheCell>())?,
            sums: buffer("radiance cache's sums", size_of::<CacheSums>())?,
            samples: Resizable::new("training paths"),
        };
        cache.clear(recorder);
        Ok(cache)
    }

    pub fn clear(&self, recorder: &mut Recorder) {
        recorder.clear(&self.checksums).clear(&self.cells).clear(&self.sums);
    }

    /// Has the job's paths note their samples for it.
    pub fn join(&mut self, device: &Device, job: &mut CacheJob) -> Result<()> {
        let samples = (job.path_count.next_power_of_two() * TRAINING_VERTICES) as usize;
        job.samples = self.samples.at_least(device, samples * size_of::<CacheSample>())?;
        job.cache = layout::RadianceCache { checksums: self.checksums.address(), cells: self.cells.address() };
        job.sums = self.sums.address();
        Ok(())
    }

    pub fn learn(encoder: &mut Encoder<'_>, job: &CacheJob) -> Result<()> {
        encoder.launch(GATHER, job, [job.path_count, 1])?;
        encoder.barrier().launch(SUM, job, [job.path_count * TRAINING_VERTICES, 1])?;
        encoder.barrier().launch(BLEND, job, [CACHE_SLOTS, 1])
    }
}
