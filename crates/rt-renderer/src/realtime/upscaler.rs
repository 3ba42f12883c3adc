use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::layout::DenoiseJob;
use sunlit_vulkan_core::{Address, Recorder, Result};

/// Temporal anti-aliasing (TAA), which also upscales from the render scale to the view's size.
pub(super) struct Upscaler {
    /// The last frame, which is the history of the next.
    pub film: Film,
    next: Film,
}

impl Upscaler {
    pub const PROGRAM: Program = Program::per_pixel("realtime/taa.comp");

    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self { film: Film::new(recorder, size)?, next: Film::new(recorder, size)? })
    }

    /// Blends the composed frame into the film.
    pub fn resolve(&mut self, encoder: &mut Encoder<'_>, realtime: Address) -> Result<()> {
        let job = DenoiseJob {
            realtime,
            source: self.film.radiance.storage_index(),
            target: self.next.radiance.storage_index(),
            ..DenoiseJob::default()
        };
        encoder.launch(Self::PROGRAM, &job, self.film.size())?;
        std::mem::swap(&mut self.film, &mut self.next);
        Ok(())
    }
}
