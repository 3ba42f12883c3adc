use glam::UVec2;
use sunlit_pipelines::{Pipelines, Program};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{DebugLine, LineJob};
use sunlit_vulkan_core::{Image, Load, Recorder, Result};

/// Draws `lines` over `picture` from the frame's camera, where they are not behind `depth`.
pub fn draw_lines(
    recorder: &mut Recorder,
    pipelines: &mut Pipelines,
    lines: &[DebugLine],
    depth: &Image,
    picture: &Image,
) -> Result<()> {
    let pipeline = pipelines.get(Program::Lines, Features::NONE)?;
    let uploaded = recorder.pass("lines").upload("debug lines", lines)?;
    let size = UVec2::from(picture.size()).as_vec2();
    let job = LineJob { lines: uploaded.address(), size, depth: depth.index(), padding: 0 };
    recorder.barrier().canvas(picture, Load::Keep, None).draw(&pipeline, &job, 6 * lines.len() as u32);
    Ok(())
}
