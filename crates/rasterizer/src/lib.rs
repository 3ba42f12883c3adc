//! The `raster` mode: culls on the GPU, draws a visibility buffer, and shades it with traced shadows.
//!
//! Internal to Sunlit.

mod draws;
mod visibility;

use std::ops::Range;

pub use draws::{Draw, DrawList};
use sunlit_pipelines::{Encoder, Film, Program, Variant};
use sunlit_shaders::layout::Launch;
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Recorder, Result};
use visibility::VisibilityBuffer;

/// The `raster` mode of one view.
pub struct Rasterizer {
    /// The running mean.
    pub film: Film,
    visibility: VisibilityBuffer,
}

impl Rasterizer {
    /// The kernel that shades its visibility buffer.
    pub fn kernel(tracer: Tracer, features: Features) -> Variant {
        Program::kernel("raster/shade.rgen", tracer).with(features)
    }

    /// The other pipelines that it needs.
    pub fn pipelines(features: Features) -> impl Iterator<Item = Variant> {
        VisibilityBuffer::pipelines(features).chain([DrawList::CULL.into()])
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self { film: Film::new(recorder, size)?, visibility: VisibilityBuffer::new(recorder, size)? })
    }

    /// Adds these samples to the film. The scene has `instance_count` slots.
    pub fn draw(
        &mut self,
        encoder: &mut Encoder<'_>,
        kernel: Variant,
        samples: Range<u32>,
        draws: &DrawList,
        instance_count: u32,
    ) -> Result<()> {
        self.film.prepare(&mut encoder.recorder, kernel.features)?;
        if !samples.is_empty() {
            draws.cull(encoder, instance_count)?;
        }
        for sample in samples {
            let launch = self.film.launch(sample);
            self.visibility.draw(encoder, draws, kernel.features, launch)?;
            encoder.trace("shade", kernel, Launch { visibility: self.visibility.ids.storage_index(), ..launch })?;
        }
        Ok(())
    }
}
