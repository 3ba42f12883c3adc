//! The `realtime` mode: trace direct, diffuse and glossy light, denoise each, then anti-alias and upscale.

mod buffers;
mod debug_view;
mod denoiser;
mod guide;
mod history;
mod lens;
mod quality;
mod sprites;
mod upscaler;
mod workload;

use std::ops::Range;

use buffers::{Buffers, Extent};
pub use debug_view::DebugView;
use glam::Vec2;
use guide::Guide;
pub use history::LightChange;
use history::{GROWTH_PER_FRAME, HistoryAge};
use lens::Lens;
pub use quality::Quality;
use sunlit_pipelines::{Dispatch, Encoder, Film, Variant, jitter};
use sunlit_shaders::layout::{self, Camera, Grid, Launch, RealtimeJob, SIGNAL_COUNT, SIGNAL_DIFFUSE, SIGNAL_GLOSS};
use sunlit_shaders::{Features, Tracer};
use sunlit_vulkan_core::{Buffer, Device, Memory, Recorder, Result};
pub use workload::{Workload, WorkloadLimits};

use crate::light_cache::{CacheView, LightCache, Training};
use crate::workgroup::long_kernel;

/// The passes whose time follows the render scale.
const SCALED_PASSES: [&str; 4] = ["direct", "light cache", "bounce", "denoise"];
/// Texels lie in rows, so a workgroup is wide.
const ROW_WORKGROUP: [u32; 2] = [16, 8];
/// The frames that TAA blends while anything in the picture changes.
const MOVING_TAA_FRAMES: f32 = 6.0;
/// For this long after a change, TAA's locks may keep a thin thing that has gone.
const LOCKED_FRAMES: u32 = 9;
/// The rounds of training before a first frame, which would otherwise find the light cache empty.
const WARM_UP_ROUNDS: u32 = 2;

/// How a view's frames are drawn.
#[derive(Clone, Copy)]
pub struct RealtimeFrame {
    /// What traces them.
    pub tracer: Tracer,
    /// From [`Realtime::kernel`].
    pub kernel: Variant,
    /// How many rays they spend.
    pub quality: Quality,
    /// The most pixels across and down that the render scale may ask for.
    pub max_pixels: [u32; 2],
    /// What is shown in place of the picture.
    pub debug_view: Option<DebugView>,
    /// The fraction of a frame that motion is blurred over.
    pub shutter: f32,
}

/// What reprojection needs to know of the last frame.
#[derive(Clone, Copy)]
struct PreviousFrame {
    camera: Camera,
    /// Of no size if it left no history.
    grids: [Grid; SIGNAL_COUNT as usize],
    jitter: Vec2,
}

/// The `realtime` mode of one view, with all that it carries from one frame to the next.
pub struct Realtime {
    film: Film,
    lens: Lens,
    job: Buffer,
    buffers: Buffers,
    guide: Guide,
    cache_view: CacheView,
    previous: Option<PreviousFrame>,
    age: HistoryAge,
    frame_index: u32,
    /// How many frames in a row TAA has blended.
    taa_frames: u32,
}

impl Realtime {
    /// The kernel of its first pass.
    pub fn kernel(device: &Device, tracer: Tracer, features: Features) -> Variant {
        long_kernel(device, "realtime/direct.rgen", tracer, [32, 16]).with(features)
    }

    fn bounce_kernel(device: &Device, tracer: Tracer, features: Features) -> Variant {
        long_kernel(device, "realtime/bounce.rgen", tracer, [32, 16]).with(features)
    }

    /// The other pipelines that it needs beside a kernel with these features.
    pub fn pipelines(device: &Device, tracer: Tracer, features: Features) -> impl Iterator<Item = Variant> {
        let passes =
            denoiser::PROGRAMS.into_iter().chain(upscaler::PROGRAMS).chain(lens::PROGRAMS).chain([Guide::PROGRAM]);
        let bounce = Self::bounce_kernel(device, tracer, features);
        [bounce]
            .into_iter()
            .chain(sprites::pipeline(features))
            .chain(LightCache::pipelines(device, tracer, features))
            .chain(passes.map(Variant::from))
    }

    /// For a view of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            film: Film::new(recorder, size)?,
            lens: Lens::new(),
            job: Buffer::new(recorder.device(), "realtime job", size_of::<RealtimeJob>(), Memory::Gpu)?,
            buffers: Buffers::new(),
            guide: Guide::new(recorder, size)?,
            cache_view: CacheView::new(recorder.device())?,
            previous: None,
            age: HistoryAge::UNCHANGED,
            frame_index: 0,
            taa_frames: 0,
        })
    }

    /// The last frame, at the view's size.
    pub fn film(&self) -> &Film {
        self.lens.film().unwrap_or(&self.film)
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

    /// Draws a whole frame for each of `frames`, which count from the last change to the picture. The first pass
    /// takes `others` along.
    pub fn draw(
        &mut self,
        encoder: &mut Encoder<'_>,
        cache: &mut LightCache,
        how: RealtimeFrame,
        frames: Range<u32>,
        mut others: Vec<Dispatch>,
    ) -> Result<()> {
        let RealtimeFrame { tracer, kernel, quality, debug_view, .. } = how;
        // The other debug views are not pictures, so no colour is added to them.
        let shows_color = matches!(debug_view, None | Some(DebugView::Noisy));
        self.film.prepare(&mut encoder.recorder, kernel.features.when(shows_color))?;
        let pixels = encoder.constants().size;
        let training_paths = quality.training_paths(pixels);
        let bounce_kernel = Self::bounce_kernel(encoder.recorder.device(), tracer, kernel.features);

        for still_frames in frames.clone() {
            if self.previous.is_none() {
                self.guide.clear(&mut encoder.recorder);
                self.cache_view.clear(&mut encoder.recorder);
                for _ in 0..WARM_UP_ROUNDS {
                    let training =
                        cache.begin_round(encoder, tracer, kernel.features, training_paths, &self.cache_view)?;
                    training.trace(encoder.pass("light cache"))?;
                    training.learn(encoder)?;
                }
            }
            let training = cache.begin_round(encoder, tracer, kernel.features, training_paths, &self.cache_view)?;
            let job = self.begin_frame(encoder, &training, how, still_frames)?;
            let launch = Launch {
                job: self.job.address(),
                jitter: job.jitter,
                sample_index: self.frame_index,
                ..Launch::default()
            };

            // The training paths are few and long, and would leave most of a GPU idle on their own.
            training.trace(encoder.pass("direct"))?;
            for Dispatch { kernel, launch, threads } in others.drain(..) {
                encoder.trace_alongside("direct", kernel, launch, threads)?;
            }
            encoder.trace_alongside("direct", kernel, launch, pixels)?;
            training.learn(encoder)?;
            self.cache_view.drop_restarts(&mut encoder.recorder);
            // A tile with many particles takes long too.
            sprites::draw(encoder.pass("bounce"), kernel.features, &job, launch.job)?;
            for signal in [SIGNAL_GLOSS, SIGNAL_DIFFUSE] {
                let texels = job.signals[signal as usize].grid.size;
                encoder.trace_alongside("bounce", bounce_kernel, Launch { target: signal, ..launch }, texels)?;
            }

            self.guide.update(encoder.pass("denoise"))?;
            if is_denoised(debug_view) {
                denoiser::denoise(encoder, &job, launch.job)?;
            }
            denoiser::compose(encoder, &job, launch.job)?;
            upscaler::resolve(encoder.pass("anti-alias"), &job, launch.job, self.buffers.taa_scratch(), &self.film)?;
            if still_frames + 1 == frames.end {
                self.lens.apply(encoder, &job, self.buffers.taa_scratch(), &self.film, how.shutter)?;
            }
            self.end_frame(encoder, &job, debug_view);
        }
        Ok(())
    }

    /// Uploads the job that all the passes share.
    fn begin_frame(
        &mut self,
        encoder: &mut Encoder<'_>,
        training: &Training,
        how: RealtimeFrame,
        still_frames: u32,
    ) -> Result<RealtimeJob> {
        let view_size = self.film.size();
        let coarse_shift = how.quality.coarse_shift(view_size);
        let extent = Extent { max_pixels: how.max_pixels, view_size, coarse_shift, features: how.kernel.features };
        let first = PreviousFrame { camera: encoder.constants().camera, grids: Default::default(), jitter: Vec2::ZERO };
        let previous = self.previous.unwrap_or(first);
        let max_taa_frames = MOVING_TAA_FRAMES + GROWTH_PER_FRAME * still_frames as f32;
        let mut job = RealtimeJob {
            guide: self.guide.constants(),
            previous_camera: previous.camera,
            previous_grids: previous.grids,
            previous_jitter: previous.jitter,
            jitter: jitter(self.frame_index),
            max_frames: self.age.max_frames(),
            max_changed_frames: self.age.max_changed_frames(),
            max_taa_frames: max_taa_frames.min(GROWTH_PER_FRAME * self.taa_frames as f32),
            may_have_changed: self.age.needs_anti_lag().into(),
            still_frames,
            is_settled: (still_frames >= self.taa_frames.clamp(1, LOCKED_FRAMES)).into(),
            frame_index: self.frame_index,
            lamp_rays: how.quality.lamp_rays(),
            debug_view: how.debug_view.map_or(layout::DEBUG_NONE, |view| view as u32),
            ..training.join(self.buffers.begin_frame(encoder.recorder.device(), &extent)?)
        };
        for (index, signal) in (0..).zip(&mut job.signals) {
            signal.grid = extent.grid(index, encoder.constants().size, self.frame_index);
        }
        encoder.recorder.write(&self.job, 0, &[job])?;
        Ok(job)
    }

    fn end_frame(&mut self, encoder: &mut Encoder<'_>, job: &RealtimeJob, debug_view: Option<DebugView>) {
        let constants = *encoder.constants();
        let grids = if is_denoised(debug_view) { job.signals.map(|signal| signal.grid) } else { Default::default() };
        self.previous = Some(PreviousFrame { camera: constants.camera, grids, jitter: job.jitter });
        self.taa_frames = if debug_view.is_some() { 0 } else { self.taa_frames.saturating_add(1) };
        self.frame_index = self.frame_index.wrapping_add(1);
        self.age.advance();
        // Further frames of this call show the same scene, so nothing moves in them.
        encoder.set_constants(layout::Frame { previous_count: 0, ..constants });
    }
}

fn is_denoised(debug_view: Option<DebugView>) -> bool {
    !matches!(debug_view, Some(DebugView::Noisy | DebugView::TraversalCost))
}
