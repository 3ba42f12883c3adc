//! From the `realtime` kernel's noisy signals to a clean picture. The shaders are under `glsl/denoise`.

use glam::Vec2;
use sunlit_pipelines::Pipelines;
use sunlit_shaders::PostShader;
use sunlit_shaders::layout::{Camera, DenoiseJob, RealtimeJob, Signal};
use sunlit_vulkan_core::{Address, Buffer, Image, Memory, Recorder, Result};

use crate::pass::{FLOATS, HALVES, SCALARS, UINTS, launch, storage_image};

/// `TILE` in `realtime/pass.glsl`.
const TILE: u32 = 4;
/// `BLOCK` in `realtime/tile_stats.glsl`.
const BLOCK: u32 = 8;
/// An odd number of them, so that the last writes the signal's own image.
const FILTER_STRIDES: [i32; 5] = [1, 2, 4, 8, 16];
/// The frames of light that are averaged while the world changes. Each frame of rest adds half a frame.
const MOVING_FRAMES: f32 = 20.0;
/// The same for anti-aliasing, while anything in the picture changes.
const MOVING_BLENDED_FRAMES: f32 = 8.0;
/// For how many frames after a change of the world its light is still watched.
const WATCHED_FRAMES: u32 = 48;

/// What `realtime` shows in place of the finished picture. A picture's radiance holds the plain numbers.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// view.settings.debug_view = Some(DebugView::Motion);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DebugView {
    /// The frame's own samples, before denoising.
    Noisy = 1,
    /// How many pixels each surface has moved since the last frame: to the right in red, and down in green.
    Motion = 2,
    /// How many frames of light each pixel has gathered. It is shown from black, through red, to white at 32.
    HistoryLength = 3,
    /// How many nodes the pixel's rays visited, shown as white at 256. On a driver's tracer, each ray counts as 16.
    TraversalCost = 4,
}

/// One frame's samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct FrameParameters {
    /// What they were seen by.
    pub camera: Camera,
    /// How many there are across and down: at most the denoiser's size.
    pub size: [u32; 2],
    /// Where each lies in its pixel.
    pub jitter: Vec2,
    /// How many frames before this one showed the same world. `u32::MAX` if all did.
    pub frames_of_same_world: u32,
    /// How many of those had the same camera too.
    pub frames_of_same_picture: u32,
    /// What is shown instead of the picture.
    pub debug_view: Option<DebugView>,
}

/// `Signal` in `realtime/signals.glsl` says what each holds.
struct SignalImages {
    gbuffer: Image,
    previous_gbuffer: Image,
    motion: Image,
    albedo: Image,
    light: Image,
    history: Image,
    frames: Image,
    anti_lag: Image,
}

impl SignalImages {
    fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            gbuffer: storage_image(recorder, "guide", size, UINTS)?,
            previous_gbuffer: storage_image(recorder, "guide", size, UINTS)?,
            motion: storage_image(recorder, "motion", size, HALVES)?,
            albedo: storage_image(recorder, "albedo", size, HALVES)?,
            light: storage_image(recorder, "light", size, FLOATS)?,
            history: storage_image(recorder, "history", size, FLOATS)?,
            frames: storage_image(recorder, "history length", size, SCALARS)?,
            anti_lag: storage_image(recorder, "verdicts", tiles(size), FLOATS)?,
        })
    }

    fn indices(&self) -> Signal {
        Signal {
            gbuffer: self.gbuffer.index(),
            previous_gbuffer: self.previous_gbuffer.index(),
            motion: self.motion.index(),
            albedo: self.albedo.index(),
            light: self.light.index(),
            history: self.history.index(),
            frames: self.frames.index(),
            anti_lag: self.anti_lag.index(),
        }
    }
}

/// The images and the history of one view. A smaller render scale uses their top left part.
pub struct Denoiser {
    job: Buffer,
    signals: [SignalImages; 2],
    emission: Image,
    scratch: Image,
    scratch_frames: Image,
    tiles: [Image; 2],
    blocks: [Image; 2],
    next_picture: Image,
    parameters: FrameParameters,
    /// How many frames in a row have been anti-aliased.
    blended_frames: u32,
}

impl Denoiser {
    /// For pictures of this size.
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            job: Buffer::new(recorder.device(), "realtime job", size_of::<RealtimeJob>(), Memory::Gpu)?,
            signals: [SignalImages::new(recorder, size)?, SignalImages::new(recorder, size)?],
            emission: storage_image(recorder, "glow", size, FLOATS)?,
            scratch: storage_image(recorder, "denoiser scratch", size, FLOATS)?,
            scratch_frames: storage_image(recorder, "reprojected history length", size, SCALARS)?,
            tiles: sums(recorder, tiles(size))?,
            blocks: sums(recorder, blocks(size))?,
            next_picture: storage_image(recorder, "the view", size, FLOATS)?,
            parameters: FrameParameters::default(),
            blended_frames: 0,
        })
    }

    /// Makes the next frame the first.
    pub fn forget(&mut self) {
        (self.parameters, self.blended_frames) = (FrameParameters::default(), 0);
    }

    /// Begins a frame. Returns the kernel's job and its target.
    pub fn begin(&mut self, recorder: &mut Recorder, parameters: FrameParameters) -> Result<(Address, &Image)> {
        let previous = std::mem::replace(&mut self.parameters, parameters);
        for signal in &mut self.signals {
            std::mem::swap(&mut signal.gbuffer, &mut signal.previous_gbuffer);
        }
        // Growing by half a frame weighs each frame by its number, so the noisy first ones fade.
        let [world_rest, picture_rest, age] =
            [parameters.frames_of_same_world, parameters.frames_of_same_picture, self.blended_frames]
                .map(|n| 0.5 * n as f32);
        let job = RealtimeJob {
            previous_camera: if previous.size == [0; 2] { parameters.camera } else { previous.camera },
            previous_size: if previous.debug_view == Some(DebugView::Noisy) { [0; 2] } else { previous.size },
            previous_jitter: previous.jitter,
            jitter: parameters.jitter,
            signals: self.signals.each_ref().map(SignalImages::indices),
            emission: self.emission.index(),
            scratch: self.scratch.index(),
            scratch_frames: self.scratch_frames.index(),
            tiles: self.tiles.each_ref().map(Image::index),
            blocks: self.blocks.each_ref().map(Image::index),
            max_frames: MOVING_FRAMES + world_rest,
            max_taa_frames: (MOVING_BLENDED_FRAMES + picture_rest).min(age),
            may_have_changed: (parameters.frames_of_same_world < WATCHED_FRAMES).into(),
            is_still: (parameters.frames_of_same_picture > 0).into(),
            debug_view: parameters.debug_view.map_or(0, |view| view as u32),
        };
        recorder.barrier().write(&self.job, 0, &[job])?;
        Ok((self.job.address(), &self.emission))
    }

    /// Ends the frame that the kernel has traced. `picture` holds the last one, and is replaced by this one.
    pub fn finish(&mut self, recorder: &mut Recorder, pipelines: &mut Pipelines, picture: &mut Image) -> Result<()> {
        let (size, scratch) = (self.parameters.size, self.scratch.index());
        let common = DenoiseJob { realtime: self.job.address(), target: scratch, ..DenoiseJob::default() };
        recorder.pass("denoise");
        for signal in self.signals.iter().filter(|_| self.parameters.debug_view != Some(DebugView::Noisy)) {
            let mut job = DenoiseJob { signal: signal.indices(), source: signal.light.index(), ..common };
            launch(recorder, pipelines, PostShader::Reproject, &job, size)?;
            launch(recorder.barrier(), pipelines, PostShader::Blocks, &job, blocks(size))?;
            launch(recorder.barrier(), pipelines, PostShader::Judge, &job, tiles(size))?;
            launch(recorder.barrier(), pipelines, PostShader::Accumulate, &job, size)?;
            for stride in FILTER_STRIDES {
                job = DenoiseJob { source: job.target, target: job.source, stride, ..job };
                launch(recorder.barrier(), pipelines, PostShader::Filter, &job, size)?;
            }
            recorder.barrier();
        }
        launch(
            recorder,
            pipelines,
            PostShader::Compose,
            &DenoiseJob { source: self.emission.index(), ..common },
            size,
        )?;

        let job = DenoiseJob { source: picture.index(), target: self.next_picture.index(), ..common };
        launch(recorder.pass("anti-alias"), pipelines, PostShader::Antialias, &job, picture.size())?;
        std::mem::swap(picture, &mut self.next_picture);
        self.blended_frames =
            if self.parameters.debug_view.is_some() { 0 } else { self.blended_frames.saturating_add(1) };
        Ok(())
    }
}

fn tiles(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(TILE))
}

fn blocks(size: [u32; 2]) -> [u32; 2] {
    tiles(size).map(|side| side.div_ceil(BLOCK))
}

fn sums(recorder: &mut Recorder, size: [u32; 2]) -> Result<[Image; 2]> {
    Ok([storage_image(recorder, "differences", size, FLOATS)?, storage_image(recorder, "levels", size, FLOATS)?])
}
