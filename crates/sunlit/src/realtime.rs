//! The frames of the `realtime` mode: trace, denoise, anti-alias.

use std::ops::Range;

use sunlit_pipelines::Pipelines;
use sunlit_post::{Denoiser, FrameParameters};
use sunlit_shaders::layout::{self, Launch};
use sunlit_vulkan_core::{Image, Recorder};

use crate::batch::Batch;
use crate::view::AccumulationKey;
use crate::{Error, camera};

/// What a view carries from one frame to the next, whatever changes.
pub(crate) struct Realtime {
    denoiser: Denoiser,
    frame_index: u32,
    frames_of_same_world: u32,
}

impl Realtime {
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self, Error> {
        Ok(Self { denoiser: Denoiser::new(recorder, size)?, frame_index: 0, frames_of_same_world: u32::MAX })
    }

    /// Takes note of what has changed since the last frame, if there was one.
    pub fn follow(&mut self, old: Option<&AccumulationKey>, new: &AccumulationKey) {
        match old {
            None => {
                self.denoiser.forget();
                (self.frame_index, self.frames_of_same_world) = (0, u32::MAX);
            }
            Some(old) if !old.has_same_light(new) => self.frames_of_same_world = 0,
            Some(_) => {}
        }
    }

    /// Runs a whole frame for each of `samples`, which count from the last change, and leaves the last in `picture`.
    pub fn run(
        &mut self,
        batch: &mut Batch<'_>,
        pipelines: &mut Pipelines,
        key: &AccumulationKey,
        samples: Range<u32>,
        picture: &mut Image,
    ) -> Result<(), Error> {
        for frames_of_same_picture in samples {
            let (layout::Frame { camera, size, .. }, jitter) = (*batch.constants(), camera::jitter(self.frame_index));
            let parameters = FrameParameters {
                camera,
                size,
                jitter,
                frames_of_same_world: self.frames_of_same_world,
                frames_of_same_picture,
                debug_view: key.debug_view,
            };
            let (job, target) = self.denoiser.begin(&mut batch.recorder, parameters)?;
            let launch =
                Launch { job, jitter, target: target.index(), sample_index: self.frame_index, ..Launch::default() };
            batch.in_bands(|recorder, rows| {
                let launch = Launch { first_row: rows.start, end_row: rows.end, ..launch };
                sunlit_rt_renderer::trace(recorder, pipelines, key.program, &launch, size[0])
            })?;
            self.denoiser.finish(&mut batch.recorder, pipelines, picture)?;

            batch.set_constants(layout::Frame { previous_count: 0, ..*batch.constants() });
            self.frame_index = self.frame_index.wrapping_add(1);
            self.frames_of_same_world = self.frames_of_same_world.saturating_add(1);
        }
        Ok(())
    }
}
