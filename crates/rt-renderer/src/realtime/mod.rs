//! The `realtime` mode: trace one path a pixel, denoise, then anti-alias and upscale.

mod debug_view;
mod denoiser;
mod history;
mod render_scale;
mod upscaler;

use std::ops::Range;

pub use debug_view::DebugView;
use denoiser::Denoiser;
use glam::Vec2;
pub use history::LightChange;
use history::{GROWTH_PER_FRAME, HistoryAge};
pub use render_scale::ScaleLimits;
use sunlit_pipelines::{Encoder, Film, Variant, jitter};
use sunlit_shaders::layout::{self, Camera, Launch, RealtimeJob};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};
use upscaler::Upscaler;

use crate::RadianceCache;
use crate::workgroup::long_kernel;

const KERNEL: &str = "realtime/trace.rgen";
/// The frames that TAA blends while anything in the picture changes.
const MOVING_TAA_FRAMES: f32 = 8.0;

/// What reprojection needs to know of the last frame.
#[derive(Clone, Copy)]
struct PreviousFrame {
    camera: Camera,
    /// The samples across and down, or 0 if it left no history.
    size: [u32; 2],
    jitter: Vec2,
}

/// The `realtime` mode of one view, with all that it carries from one frame to the next.
pub struct Realtime {
    job: Buffer,
    denoiser: Denoiser,
    upscaler: Upscaler,
    previous: Option<PreviousFrame>,
    age: HistoryAge,
    frame_index: u32,
    /// How many frames in a row TAA has blended.
    taa_frames: u32,
}

impl Realtime {
    /// The kernel that traces its noisy input.
    pub fn kernel(device: &Device, tracer: Tracer, features: Features) -> Variant {
        long_kernel(device, KERNEL, tracer, [32, 16]).with(features)
    }

    /// The other pipelines that it needs beside a kernel with these features.
    pub fn pipelines(tracer: Tracer, features: Features) -> impl Iterator<Item = Variant> {
        let of_cache = features.has(Features::RADIANCE_CACHE).then(|| RadianceCache::pipelines(tracer, features));
        Denoiser::PROGRAMS
            .into_iter()
            .chain([Upscaler::PROGRAM])
            .map(Variant::from)
            .chain(of_cache.into_iter().flatten())
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            job: Buffer::new(recorder.device(), "realtime job", size_of::<RealtimeJob>(), Memory::Gpu)?,
            denoiser: Denoiser::new(recorder, size)?,
            upscaler: Upscaler::new(recorder, size)?,
            previous: None,
            age: HistoryAge::UNCHANGED,
            frame_index: 0,
            taa_frames: 0,
        })
    }

    /// The last frame, at the view's size.
    pub fn film(&self) -> &Film {
        &self.upscaler.film
    }

    /// Drops the history, so that the next frame is the first.
    pub fn reset(&mut self) {
        self.previous = None;
        self.age = HistoryAge::UNCHANGED;
        self.frame_index = 0;
        self.taa_frames = 0;
    }

    /// Says that the light may differ from the last frame's.
    pub fn note_change(&mut self, change: LightChange) {
        self.age.note(change);
    }

    /// Draws a whole frame for each of `frames`, which count from the last change to the picture.
    ///
    /// A kernel with [`Features::RADIANCE_CACHE`] needs the `cache`.
    pub fn draw(
        &mut self,
        encoder: &mut Encoder<'_>,
        tracer: Tracer,
        kernel: Variant,
        mut cache: Option<&mut RadianceCache>,
        frames: Range<u32>,
        debug_view: Option<DebugView>,
    ) -> Result<()> {
        self.denoiser.frame.prepare(&mut encoder.recorder, kernel.features)?;
        // The other debug views are not pictures, so no colour is added to them.
        let shows_color = matches!(debug_view, None | Some(DebugView::Noisy));
        self.upscaler.prepare(&mut encoder.recorder, kernel.features.when(shows_color))?;
        for still_frames in frames {
            let cells = cache.as_mut().map(|cache| cache.update(encoder, tracer, kernel.features)).transpose()?;
            let launch = self.begin_frame(encoder, cells.unwrap_or_default(), still_frames, debug_view)?;
            encoder.trace("realtime", kernel, launch)?;
            encoder.pass("denoise");
            if debug_view != Some(DebugView::Noisy) {
                self.denoiser.denoise(encoder, launch.job)?;
            }
            self.denoiser.compose(encoder, launch.job)?;
            self.upscaler.resolve(encoder.pass("anti-alias"), launch.job, &self.denoiser.frame)?;
            self.end_frame(encoder, launch.jitter, debug_view);
        }
        Ok(())
    }

    /// Uploads the job that all the passes share, and returns the kernel's parameters.
    fn begin_frame(
        &mut self,
        encoder: &mut Encoder<'_>,
        cache: layout::RadianceCache,
        still_frames: u32,
        debug_view: Option<DebugView>,
    ) -> Result<Launch> {
        let jitter = jitter(self.frame_index);
        let first = PreviousFrame { camera: encoder.constants().camera, size: [0; 2], jitter: Vec2::ZERO };
        let previous = self.previous.unwrap_or(first);
        let max_taa_frames = MOVING_TAA_FRAMES + GROWTH_PER_FRAME * still_frames as f32;
        let job = RealtimeJob {
            cache,
            previous_camera: previous.camera,
            previous_size: previous.size,
            previous_jitter: previous.jitter,
            jitter,
            max_frames: self.age.max_frames(),
            max_changed_frames: self.age.max_changed_frames(),
            max_taa_frames: max_taa_frames.min(GROWTH_PER_FRAME * self.taa_frames as f32),
            may_have_changed: self.age.needs_anti_lag().into(),
            is_still: (still_frames > 0).into(),
            debug_view: debug_view.map_or(layout::DEBUG_NONE, |view| view as u32),
            ..self.denoiser.begin_frame()
        };
        encoder.barrier().recorder.write(&self.job, 0, &[job])?;
        Ok(Launch { job: self.job.address(), ..self.denoiser.frame.launch(self.frame_index) })
    }

    fn end_frame(&mut self, encoder: &mut Encoder<'_>, jitter: Vec2, debug_view: Option<DebugView>) {
        let constants = *encoder.constants();
        let size = if debug_view == Some(DebugView::Noisy) { [0; 2] } else { constants.size };
        self.previous = Some(PreviousFrame { camera: constants.camera, size, jitter });
        self.taa_frames = if debug_view.is_some() { 0 } else { self.taa_frames.saturating_add(1) };
        self.frame_index = self.frame_index.wrapping_add(1);
        self.age.advance();
        // Further frames of this call show the same scene, so nothing moves in them.
        encoder.set_constants(layout::Frame { previous_count: 0, ..constants });
    }
}
