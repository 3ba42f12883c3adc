//! Draws the particles that the camera sees directly, a tile of pixels at a time.

use sunlit_pipelines::{Encoder, Program, Variant};
use sunlit_shaders::Features;
use sunlit_shaders::layout::{DEBUG_TRAVERSAL_COST, DenoiseJob, PAGE_PARTICLES, RealtimeJob};
use sunlit_vulkan_core::{Address, Result};

const SPRITES: Program = Program::compute("realtime/sprites.comp", [8, PAGE_PARTICLES / 8]);

/// For a kernel with these features, if it has particles.
pub(super) fn pipeline(features: Features) -> Option<Variant> {
    let of_fog = Features::FOG | Features::FOG_VOLUMES | Features::VOLUMES;
    let used = of_fog | Features::TEXTURES | Features::UNLIT | Features::TRANSPARENT;
    features.has(Features::PARTICLES).then(|| SPRITES.with(features.only(used)))
}

/// `address` is that of the `job`, whose direct pass has finished.
pub(super) fn draw(encoder: &mut Encoder<'_>, features: Features, job: &RealtimeJob, address: Address) -> Result<()> {
    let Some(pipeline) = pipeline(features).filter(|_| job.debug_view != DEBUG_TRAVERSAL_COST) else { return Ok(()) };
    encoder.launch(pipeline, &DenoiseJob { realtime: address, ..Default::default() }, encoder.constants().size)
}
