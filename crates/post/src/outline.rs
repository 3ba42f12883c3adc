use sunlit_pipelines::{Encoder, Program};
use sunlit_shaders::layout::{MAX_OUTLINE_PIXELS, OutlineJob};
use sunlit_vulkan_core::{Image, Result};

use crate::DepthBuffer;

const OUTLINE: Program = Program::per_pixel("post/outline.comp");

/// Draws the entities' outlines over `picture`, if `depth` has its surfaces. The widest has this many `pixels`.
pub fn draw_outlines(encoder: &mut Encoder<'_>, pixels: f32, depth: &DepthBuffer, picture: &Image) -> Result<()> {
    let Some(surfaces) = depth.surfaces.as_ref().filter(|_| pixels > 0.0) else { return Ok(()) };
    let reach = pixels.min(MAX_OUTLINE_PIXELS as f32).ceil() as i32;
    let job = OutlineJob { picture: picture.storage_index(), surfaces: surfaces.storage_index(), reach };
    encoder.pass("outline").launch(OUTLINE, &job, picture.size())
}
