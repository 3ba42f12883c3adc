use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::Launch;
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Address, Buffer, Device, Memory, Result};

/// The volumes that a view's camera is inside, such as the water of a pool. One ray finds them on the GPU.
pub struct CameraMedia {
    materials: Buffer,
}

impl CameraMedia {
    /// Its kernel, if a kernel with these features needs it.
    pub fn kernel(tracer: Tracer, features: Features) -> Option<Variant> {
        let kernel =
            Program::kernel("material/camera_media.rgen", tracer).with(features.of_surfaces() | Features::VOLUMES);
        features.has(Features::VOLUMES).then_some(kernel)
    }

    /// With undefined content.
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self { materials: Buffer::new(device, "camera media", size_of::<[u32; 4]>(), Memory::Gpu)? })
    }

    /// For the frame constants.
    pub fn address(&self) -> Address {
        self.materials.address()
    }

    /// Finds them for the frame's camera, if a kernel with these features reads them.
    pub fn find(&self, encoder: &mut Encoder<'_>, tracer: Tracer, features: Features) -> Result<()> {
        match Self::kernel(tracer, features) {
            Some(kernel) => encoder.pass("camera media").launch(kernel, &Launch::default(), [1, 1]),
            None => Ok(()),
        }
    }
}
