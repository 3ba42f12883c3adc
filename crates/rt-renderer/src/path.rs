use std::ops::Range;

use sunlit_pipelines::{Encoder, Film, Variant};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Device, Recorder, Result};

use crate::workgroup::long_kernel;

/// The `path` mode: progressive, unbiased path tracing.
pub struct PathTracer {
    /// The running mean.
    pub film: Film,
}

impl PathTracer {
    /// Its kernel, which is the only pipeline that it needs.
    pub fn kernel(device: &Device, tracer: Tracer, features: Features) -> Variant {
        long_kernel(device, "path/path.rgen", tracer, [16, 16]).with(features)
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self { film: Film::new(recorder, size)? })
    }

    /// Adds these samples to the film.
    pub fn draw(&mut self, encoder: &mut Encoder<'_>, kernel: Variant, mut samples: Range<u32>) -> Result<()> {
        self.film.prepare(&mut encoder.recorder, kernel.features)?;
        samples.try_for_each(|sample| encoder.trace("path", kernel, self.film.launch(sample)))
    }
}
