use sunlit_lighting::{AirLight, AmbientGrid};
use sunlit_materials::CameraMedia;
use sunlit_post::{DepthBuffer, Display, EffectChain};
use sunlit_shaders::layout;
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};

use crate::technique::Technique;
use crate::{Aov, Mode};

/// All that a view keeps on the GPU.
pub(crate) struct Targets {
    pub device: Device,
    pub technique: Technique,
    /// Only while the mode has ambient light.
    pub ambient: Option<AmbientGrid>,
    pub air: AirLight,
    pub rejected_samples: Buffer,
    pub camera_media: CameraMedia,
    pub display: Display,
    pub effects: EffectChain,
    /// Present if the last frame needed it.
    pub depth: Option<DepthBuffer>,
    /// Those of the last frame.
    pub camera: layout::Camera,
    pub aov: Aov,
}

impl Targets {
    pub fn new(recorder: &mut Recorder, mode: Mode, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            device: recorder.device().clone(),
            ambient: None,
            air: AirLight::default(),
            technique: Technique::new(recorder, mode, size)?,
            rejected_samples: Buffer::new(recorder.device(), "rejected samples", size_of::<u32>(), Memory::Gpu)?,
            camera_media: CameraMedia::new(recorder.device())?,
            display: Display::new(recorder, size)?,
            effects: EffectChain::default(),
            depth: None,
            camera: layout::Camera::default(),
            aov: Aov::Color,
        })
    }

    pub fn serves(&self, device: &Device, mode: Mode, size: [u32; 2]) -> bool {
        self.device == *device && self.technique.mode() == mode && self.technique.film().size() == size
    }
}
