use std::ops::Range;

use sunlit_pipelines::{Pipelines, Program};
use sunlit_scene::Bounds;
use sunlit_shaders::layout::{CullJob, DrawCommand, Drawable, NONE};
use sunlit_shaders::{Features, Module};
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
    /// Whether its back is seen.
    pub double_sided: bool,
}

/// Draws that share a pipeline.
pub(crate) struct Group {
    pub is_masked: bool,
    pub double_sided: bool,
    pub draws: Range<u32>,
}

/// A scene's indirect draws. It holds until an instance or a material comes or goes; moving needs no new one.
pub struct DrawList {
    pub(crate) groups: Vec<Group>,
    pub(crate) commands: Buffer,
    pub(crate) drawn: Buffer,
    /// The commands with no instances.
    blank_commands: Buffer,
    drawables: Buffer,
}

impl DrawList {
    /// Records the upload. Of the `parts` rows, those without a draw are not rasterized.
    pub fn new(recorder: &mut Recorder, mut draws: Vec<Draw>, parts: usize) -> Result<Self> {
        // Opaque draws come first, so that masked ones find their depth.
        let state = |draw: &Draw| (draw.is_masked, draw.double_sided);
        draws.sort_by_key(|draw| (state(draw), draw.part));
        let mut drawables = vec![Drawable { draw: NONE, ..Default::default() }; parts];
        let (mut commands, mut groups, mut first_instance) = (Vec::new(), Vec::new(), 0);
        for alike in draws.chunk_by(|first, second| state(first) == state(second)) {
            let (start, (is_masked, double_sided)) = (commands.len() as u32, state(&alike[0]));
            groups.push(Group { is_masked, double_sided, draws: start..start + alike.len() as u32 });
            for (index, draw) in (start..).zip(alike) {
                let (center, reach) = (draw.bounds.center(), 0.5 * (draw.bounds.max - draw.bounds.min));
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

    /// Fills the draws with what the frame's camera can see of the first `instance_count` slots.
    pub fn cull(&self, recorder: &mut Recorder, pipelines: &mut Pipelines, instance_count: u32) -> Result<()> {
        let pipeline = pipelines.get(Program::Compute(Module::Cull, [64, 1]), Features::NONE)?;
        let [drawables, commands, drawn] = [&self.drawables, &self.commands, &self.drawn].map(Buffer::address);
        let job = CullJob { drawables, commands, drawn, instance_count, row_length: CULL_ROW };
        let threads = [instance_count.min(CULL_ROW), instance_count.div_ceil(CULL_ROW)];
        recorder.pass("cull").copy(&self.blank_commands, &self.commands).barrier().launch(&pipeline, &job, threads);
        Ok(())
    }
}
