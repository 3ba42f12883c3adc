use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::{self, Camera, DepthJob, Launch};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Format, Image, Recorder, Result};

/// Motion and depth at the centre of each pixel, traced whatever the mode. Effects, lines and the game read it.
pub struct DepthBuffer {
    /// Motion on the film in x and y, and linear depth in z.
    pub image: Image,
}

impl DepthBuffer {
    /// Its kernel, for a scene with these features.
    pub fn kernel(tracer: Tracer, scene: Features) -> Variant {
        Program::kernel("post/depth.rgen", tracer).with(scene.of_surfaces())
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self { image: Image::storage(recorder, "motion and depth", size, Format::R32G32B32A32_SFLOAT)? })
    }

    /// Fills it, at the view's full size. Motion is measured from `previous_camera`.
    pub fn trace(
        &self,
        encoder: &mut Encoder<'_>,
        tracer: Tracer,
        scene: Features,
        previous_camera: Camera,
    ) -> Result<()> {
        let size = self.image.size();
        encoder.set_constants(layout::Frame { size, ..*encoder.constants() });
        let job = encoder.recorder.upload("depth job", &[DepthJob { previous_camera }])?;
        let launch =
            Launch { job: job.address(), target: self.image.storage_index(), end_row: size[1], ..Launch::default() };
        let kernel = Self::kernel(tracer, scene);
        encoder.pass("depth").launch(kernel, &launch, size)
    }
}
