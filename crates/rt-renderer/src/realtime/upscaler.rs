use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::Features;
use sunlit_shaders::layout::DenoiseJob;
use sunlit_vulkan_core::{Address, Image, Recorder, Result};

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

    pub fn prepare(&mut self, recorder: &mut Recorder, features: Features) -> Result<()> {
        self.film.prepare(recorder, features)?;
        self.next.prepare(recorder, features)
    }

    /// Blends the composed `frame` into the film.
    pub fn resolve(&mut self, encoder: &mut Encoder<'_>, realtime: Address, frame: &Film) -> Result<()> {
        let mut blend = |colors: &Image, history: &Image, target: &Image| {
            let [colors, source, target_index] = [colors, history, target].map(Image::storage_index);
            let job = DenoiseJob { realtime, colors, source, target: target_index, ..DenoiseJob::default() };
            encoder.launch(Self::PROGRAM, &job, target.size())
        };
        blend(&frame.radiance, &self.film.radiance, &self.next.radiance)?;
        if let (Some(colors), Some(history), Some(target)) = (&frame.unlit, &self.film.unlit, &self.next.unlit) {
            blend(colors, history, target)?;
        }
        std::mem::swap(&mut self.film, &mut self.next);
        Ok(())
    }
}
