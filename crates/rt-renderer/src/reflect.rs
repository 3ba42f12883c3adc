use std::ops::Range;

use sunlit_pipelines::{Encoder, Film, Program, Variant};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Recorder, Result};

/// The `reflect` mode: direct light, and mirror and glass bounces (Whitted 1980).
pub struct WhittedTracer {
    /// The running mean.
    pub film: Film,
}

impl WhittedTracer {
    /// Its kernel, which is the only pipeline that it needs.
    pub fn kernel(tracer: Tracer, features: Features) -> Variant {
        Program::kernel("reflect/reflect.rgen", tracer).with(features)
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self { film: Film::new(recorder, size)? })
    }

    /// Adds these samples to the film.
    pub fn draw(&mut self, encoder: &mut Encoder<'_>, kernel: Variant, mut samples: Range<u32>) -> Result<()> {
        self.film.prepare(&mut encoder.recorder, kernel.features)?;
        samples.try_for_each(|sample| encoder.trace("reflect", kernel, self.film.launch(sample)))
    }
}
