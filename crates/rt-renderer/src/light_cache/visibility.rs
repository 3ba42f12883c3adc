use sunlit_pipelines::{Encoder, Program};
use sunlit_shaders::layout::{CacheJob, LightTrial, TRIAL_VERTICES, VISIBILITY_SLOT_BITS};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};

use super::WORKGROUP;
use crate::resizable::Resizable;

const SUM: Program = Program::compute("light_cache/visibility_sum.comp", WORKGROUP);
const BLEND: Program = Program::compute("light_cache/visibility_blend.comp", WORKGROUP);
const SLOTS: u32 = 1 << VISIBILITY_SLOT_BITS;

/// Which lamps and emitters each region sees. `light/visibility.glsl` has the table.
pub(super) struct LightVisibility {
    slots: Buffer,
    sums: Buffer,
    trials: Resizable,
}

impl LightVisibility {
    pub const PROGRAMS: [Program; 2] = [SUM, BLEND];

    pub fn new(recorder: &mut Recorder) -> Result<Self> {
        let buffer =
            |name: &str| Buffer::new(recorder.device(), name, SLOTS as usize * size_of::<[u32; 2]>(), Memory::Gpu);
        let visibility = Self {
            slots: buffer("light visibility")?,
            sums: buffer("light visibility's sums")?,
            trials: Resizable::new("light trials"),
        };
        visibility.clear(recorder);
        Ok(visibility)
    }

    pub fn clear(&self, recorder: &mut Recorder) {
        recorder.clear(&self.slots).clear(&self.sums);
    }

    /// Has the job's paths note their shadow rays for it.
    pub fn join(&mut self, device: &Device, job: &mut CacheJob) -> Result<()> {
        let trials = (job.path_count.next_power_of_two() * TRIAL_VERTICES) as usize;
        job.trials = self.trials.at_least(device, trials * size_of::<LightTrial>())?;
        job.visibility = self.slots.address();
        job.trial_sums = self.sums.address();
        Ok(())
    }

    pub fn learn(encoder: &mut Encoder<'_>, job: &CacheJob) -> Result<()> {
        encoder.launch(SUM, job, [job.path_count * TRIAL_VERTICES, 1])?;
        encoder.barrier().launch(BLEND, job, [SLOTS, 1])
    }
}
