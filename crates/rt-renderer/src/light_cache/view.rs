use sunlit_shaders::layout::{LightLevel, MAX_TRAINING_PATHS, Restart};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};

/// What one view keeps for the cache that all of them share. `light_cache/view.glsl` describes each.
pub(crate) struct CacheView {
    pub(super) level: Buffer,
    pub(super) restarts: Buffer,
}

impl CacheView {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            level: Buffer::new(device, "light level", size_of::<LightLevel>(), Memory::Gpu)?,
            restarts: Buffer::new(
                device,
                "restarts",
                MAX_TRAINING_PATHS as usize / 2 * size_of::<Restart>(),
                Memory::Gpu,
            )?,
        })
    }

    pub fn clear(&self, recorder: &mut Recorder) {
        recorder.barrier().clear(&self.level).clear(&self.restarts);
    }

    /// Has the next round start no path from a ray that this one has used, unless the frame offers it again.
    pub fn drop_restarts(&self, recorder: &mut Recorder) {
        recorder.clear(&self.restarts);
    }
}
