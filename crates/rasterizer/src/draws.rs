use std::ops::Range;

use sunlit_pipelines::{Encoder, Program};
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{CullJob, DrawCommand, Drawable, NONE};
use sunlit_vulkan_core::{Buffer, Memory, Recorder, Result};

/// Instances are culled in rows this long, since one dimension may hold only 65,535 workgroups.
const CULL_ROW: u32 = 4096;

/// All the instances of one geometry with one material.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    /// Its row in the table of parts.
    pub part: u32,
    /// The geometry's triangles.
    pub triangles: u32,
    /// The geometry's box, in object space.
    pub bounds: Bounds,
    /// How many instances could be in view.
    pub instances: u32,
    /// Whether it has cut-outs.
    pub is_masked: bool,
    /// Whether its back faces are drawn.
    pub double_sided: bool,
}

/// The state that selects a draw's pipeline. Opaque draws sort first, so that their depth occludes alpha-tested ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawState {
    pub is_masked: bool,
    pub double_sided: bool,
}

/// Draws that share a pipeline.
pub(crate) struct Group {
    pub state: DrawState,
    pub draws: Range<u32>,
}

/// A scene's indirect draws. It is valid until an instance or a material is added or removed; instances may move.
pub struct DrawList {
    pub(crate) groups: Vec<Group>,
    pub(crate) commands: Buffer,
    pub(crate) drawn: Buffer,
    /// The commands with no instances.
    blank_commands: Buffer,
    drawables: Buffer,
}

impl DrawList {
    pub(crate) const CULL: Program = Program::compute("raster/cull.comp", [64, 1]);

    /// Records the upload. Of the `parts` rows, those without a draw are not rasterized.
    pub fn new(recorder: &mut Recorder, mut draws: Vec<Draw>, parts: usize) -> Result<Self> {
        let state = |draw: &Draw| DrawState { is_masked: draw.is_masked, double_sided: draw.double_sided };
        draws.sort_by_key(|draw| (state(draw), draw.part));
        let mut drawables = vec![Drawable { draw: NONE, ..Default::default() }; parts];
        let mut commands = Vec::new();
        let mut groups = Vec::new();
        let mut first_instance = 0;
        for alike in draws.chunk_by(|first, second| state(first) == state(second)) {
            let start = commands.len() as u32;
            groups.push(Group { state: state(&alike[0]), draws: start..start + alike.len() as u32 });
            for (index, draw) in (start..).zip(alike) {
                let center = draw.bounds.center();
                let reach = 0.5 * (draw.bounds.max - draw.bounds.min);
                drawables[draw.part as usize] = Drawable { center, draw: index, reach, padding: 0 };
                commands.push(DrawCommand { vertex_count: 3 * draw.triangles, first_instance, ..Default::default() });
                first_instance += draw.instances;
            }
        }
        Ok(Self {
            groups,
            commands: Buffer::new(recorder.device(), "draws", size_of_val(commands.as_slice()), Memory::Gpu)?,
            drawn: Buffer::new(recorder.device(), "drawn instances", first_instance as usize * 8, Memory::Gpu)?,
            blank_commands: recorder.upload("blank draws", &commands)?,
            drawables: recorder.upload("drawables", &drawables)?,
        })
    }

    /// Frustum-culls the first `instance_count` slots, and fills the draws with the visible instances.
    pub(crate) fn cull(&self, encoder: &mut Encoder<'_>, instance_count: u32) -> Result<()> {
        let job = CullJob {
            drawables: self.drawables.address(),
            commands: self.commands.address(),
            drawn: self.drawn.address(),
            instance_count,
            row_length: CULL_ROW,
        };
        let threads = [instance_count.min(CULL_ROW), instance_count.div_ceil(CULL_ROW)];
        encoder.recorder.pass("cull").copy(&self.blank_commands, &self.commands);
        encoder.barrier().launch(Self::CULL, &job, threads)
    }
}
