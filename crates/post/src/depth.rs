use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::layout::{self, Camera, DepthJob, Launch, NONE};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Address, Format, Image, Recorder, Result};

/// Motion and depth at the centre of each pixel, traced whatever the mode. Effects, lines and the game read it.
pub struct DepthBuffer {
    /// Motion on the film in x and y, and linear depth in z.
    pub image: Image,
    /// The normal, the entity and the outline, if the last frame needed them.
    pub(crate) surfaces: Option<Image>,
}

impl DepthBuffer {
    /// Its kernel, for a scene with these features.
    pub fn kernel(tracer: Tracer, scene: Features) -> Variant {
        Program::kernel("post/depth.rgen", tracer).with(scene.of_surfaces())
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            image: Image::storage(recorder, "motion and depth", size, Format::R32G32B32A32_SFLOAT)?,
            surfaces: None,
        })
    }

    /// Fills it, at the view's full size. Motion is measured from `previous_camera`.
    ///
    /// With the table of `entities`, it also finds the surfaces.
    pub fn trace(
        &mut self,
        encoder: &mut Encoder<'_>,
        tracer: Tracer,
        scene: Features,
        previous_camera: Camera,
        entities: Option<Address>,
    ) -> Result<()> {
        let size = self.image.size();
        encoder.set_constants(layout::Frame { size, ..*encoder.constants() });
        self.surfaces = match self.surfaces.take() {
            None if entities.is_some() => {
                Some(Image::storage(&mut encoder.recorder, "surfaces", size, Format::R32G32B32A32_UINT)?)
            }
            surfaces => surfaces.filter(|_| entities.is_some()),
        };
        let surfaces = self.surfaces.as_ref().map_or(NONE, Image::storage_index);
        let job =
            DepthJob { previous_camera, entities: entities.unwrap_or_default(), surfaces, aov: layout::AOV_COLOR };
        Self::launch(encoder, Self::kernel(tracer, scene), job, &self.image)
    }

    /// Fills `target` with the frame's AOV, which is depth, entities or motion.
    pub fn trace_aov(
        encoder: &mut Encoder<'_>,
        kernel: Variant,
        previous_camera: Camera,
        entities: Address,
        target: &Image,
    ) -> Result<()> {
        let job = DepthJob { previous_camera, entities, surfaces: NONE, aov: encoder.constants().aov };
        Self::launch(encoder, kernel, job, target)
    }

    fn launch(encoder: &mut Encoder<'_>, kernel: Variant, job: DepthJob, target: &Image) -> Result<()> {
        let job = encoder.recorder.upload("depth job", &[job])?;
        let launch = Launch { job: job.address(), target: target.storage_index(), ..Launch::default() };
        encoder.trace_camera_rays("depth", kernel, launch, target.size())
    }
}
