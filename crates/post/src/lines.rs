use glam::UVec2;
use sunlit_pipelines::{Encoder, Graphics, Program};
use sunlit_shaders::layout::{DebugLine, LineJob};
use sunlit_vulkan_core::{Image, Load, Result};

use crate::{DISPLAY_FORMAT, DepthBuffer};

pub(crate) const LINES: Program = Program::Graphics(Graphics {
    vertex: "post/lines.vert",
    fragment: "post/lines.frag",
    color: DISPLAY_FORMAT,
    depth: None,
    cull_back: false,
    blend: true,
});

/// Draws `lines` over `picture` from the frame's camera, where they are not behind `depth`.
pub fn draw_lines(encoder: &mut Encoder<'_>, lines: &[DebugLine], depth: &DepthBuffer, picture: &Image) -> Result<()> {
    if lines.is_empty() {
        return Ok(());
    }
    let pipeline = encoder.pipelines.get(LINES)?;
    let uploaded = encoder.recorder.pass("lines").upload("debug lines", lines)?;
    let size = UVec2::from(picture.size()).as_vec2();
    let job = LineJob { lines: uploaded.address(), size, depth: depth.image.storage_index(), padding: 0 };
    encoder.recorder.barrier().canvas(picture, Load::Keep, None).draw(&pipeline, &job, 6 * lines.len() as u32);
    Ok(())
}
