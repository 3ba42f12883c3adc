//! The `raster` mode: culls on the GPU, draws a visibility buffer, and shades it with traced shadows.
//!
//! Internal to Sunlit.

mod draws;

pub use draws::{Draw, DrawList};
use sunlit_pipelines::{DEPTH_FORMAT, Pipelines, Program, VISIBILITY_FORMAT};
use sunlit_shaders::layout::Launch;
use sunlit_shaders::{Features, Kernel, Tracer};
use sunlit_vulkan_core::{Image, ImageDesc, ImageRole, Load, Recorder, Result};

/// The nearest opaque or masked triangle at each pixel of one view.
pub struct VisibilityBuffer {
    names: Image,
    depth: Image,
}

impl VisibilityBuffer {
    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        let names = ImageDesc { name: "visibility", size, format: VISIBILITY_FORMAT, role: ImageRole::Canvas };
        let depth = ImageDesc { name: "depth", size, format: DEPTH_FORMAT, role: ImageRole::Depth };
        Ok(Self { names: Image::new(recorder, names)?, depth: Image::new(recorder, depth)? })
    }

    /// Draws what the last [`DrawList::cull`] left, at the launch's jitter.
    pub fn draw(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        draws: &DrawList,
        features: Features,
        launch: &Launch,
    ) -> Result<()> {
        let for_cutouts = features.only(Features::CUTOUTS | Features::TEXTURES | Features::CUSTOM_MATERIALS);
        let mut groups = Vec::new();
        for group in &draws.groups {
            let program = Program::Visibility { double_sided: group.double_sided };
            groups.push((pipelines.get(program, for_cutouts.when(group.is_masked))?, group.draws.clone()));
        }
        let launch = Launch { job: draws.drawn.address(), ..*launch };
        let mut canvas = recorder.pass("visibility").canvas(&self.names, Load::Clear, Some(&self.depth));
        for (pipeline, range) in groups {
            canvas.draw_indirect(&pipeline, &launch, &draws.commands, range);
        }
        Ok(())
    }

    /// Adds what was drawn, lit, to a band of rows of the running mean that `launch` names.
    pub fn shade(
        &self,
        recorder: &mut Recorder,
        pipelines: &mut Pipelines,
        tracer: Tracer,
        features: Features,
        launch: &Launch,
    ) -> Result<()> {
        let pipeline = pipelines.get(Program::Trace(Kernel::Raster, tracer), features)?;
        let launch = Launch { visibility: self.names.index(), ..*launch };
        recorder.pass("shade").launch(&pipeline, &launch, [self.names.size()[0], launch.end_row - launch.first_row]);
        Ok(())
    }
}
