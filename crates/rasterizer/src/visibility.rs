use sunlit_pipelines::{Encoder, Graphics, Program, Variant};
use sunlit_shaders::Features;
use sunlit_shaders::layout::Launch;
use sunlit_vulkan_core::{Format, Image, ImageDesc, ImageUsage, Load, Recorder, Result};

use crate::draws::{DrawList, DrawState};

/// The instance, the geometry and the triangle at each pixel, and whether there is one.
const ID_FORMAT: Format = Format::R32G32B32A32_UINT;
/// Depth is reversed: greater is nearer.
const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// The nearest opaque or alpha-tested triangle at each pixel.
pub(crate) struct VisibilityBuffer {
    pub ids: Image,
    depth: Image,
}

impl VisibilityBuffer {
    pub fn pipelines(features: Features) -> impl Iterator<Item = Variant> {
        let states = [false, true]
            .into_iter()
            .flat_map(|is_masked| [false, true].map(|double_sided| DrawState { is_masked, double_sided }));
        states
            .filter(move |state| !state.is_masked || features.has(Features::CUTOUTS))
            .map(move |state| pipeline(state, features))
    }

    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        let ids = ImageDesc::new("visibility", size, ID_FORMAT, ImageUsage::STORAGE | ImageUsage::COLOR_ATTACHMENT);
        let depth = ImageDesc::new("depth", size, DEPTH_FORMAT, ImageUsage::DEPTH_STENCIL_ATTACHMENT);
        Ok(Self { ids: Image::new(recorder, ids)?, depth: Image::new(recorder, depth)? })
    }

    /// Draws what the last [`DrawList::cull`] left, at the launch's jitter.
    pub fn draw(&self, encoder: &mut Encoder<'_>, draws: &DrawList, features: Features, launch: Launch) -> Result<()> {
        let launch = Launch { job: draws.drawn.address(), ..launch };
        let mut canvas = encoder.recorder.pass("visibility").canvas(&self.ids, Load::Clear, Some(&self.depth));
        for group in &draws.groups {
            let pipeline = encoder.pipelines.get(pipeline(group.state, features))?;
            canvas.draw_indirect(&pipeline, &launch, &draws.commands, group.draws.clone());
        }
        Ok(())
    }
}

fn pipeline(state: DrawState, scene: Features) -> Variant {
    let graphics = Graphics {
        vertex: "raster/visibility.vert",
        fragment: "raster/visibility.frag",
        color: ID_FORMAT,
        depth: Some(DEPTH_FORMAT),
        cull_back: !state.double_sided,
        blend: false,
    };
    let alpha_test = scene.only(Features::CUTOUTS | Features::TEXTURES | Features::CUSTOM_MATERIALS);
    Program::Graphics(graphics).with(alpha_test.when(state.is_masked))
}
