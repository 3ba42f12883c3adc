//! Turns the kernel's two noisy signals into clean light: reprojection, anti-lag, accumulation and an à-trous filter.

use sunlit_pipelines::{Encoder, Film, Program};
use sunlit_shaders::layout::{ANTI_LAG_BLOCK, ANTI_LAG_TILE, DENOISER_GROUP, DenoiseJob, RealtimeJob, Signal};
use sunlit_vulkan_core::{Address, Format, Image, Recorder, Result};

const FLOATS: Format = Format::R32G32B32A32_SFLOAT;
const HALVES: Format = Format::R16G16B16A16_SFLOAT;
const SCALARS: Format = Format::R32_SFLOAT;
const UINTS: Format = Format::R32G32B32A32_UINT;

const REPROJECT: Program = Program::compute("realtime/reproject.comp", [DENOISER_GROUP; 2]);
const SUM_BLOCKS: Program = Program::per_pixel("realtime/blocks.comp");
const ANTI_LAG: Program = Program::per_pixel("realtime/anti_lag.comp");
const ACCUMULATE: Program = Program::per_pixel("realtime/accumulate.comp");
const FILTER: Program = Program::per_pixel("realtime/filter.comp");
const COMPOSE: Program = Program::per_pixel("realtime/compose.comp");

/// An odd number of them, so that the last level writes the signal's own image.
const FILTER_STRIDES: [i32; 5] = [1, 2, 4, 8, 16];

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
            gbuffer: Image::storage(recorder, "G-buffer", size, UINTS)?,
            previous_gbuffer: Image::storage(recorder, "G-buffer", size, UINTS)?,
            motion: Image::storage(recorder, "motion", size, HALVES)?,
            albedo: Image::storage(recorder, "albedo", size, HALVES)?,
            light: Image::storage(recorder, "light", size, FLOATS)?,
            history: Image::storage(recorder, "history", size, FLOATS)?,
            frames: Image::storage(recorder, "history length", size, SCALARS)?,
            anti_lag: Image::storage(recorder, "anti-lag", tiles(size), FLOATS)?,
        })
    }

    fn indices(&self) -> Signal {
        Signal {
            gbuffer: self.gbuffer.storage_index(),
            previous_gbuffer: self.previous_gbuffer.storage_index(),
            motion: self.motion.storage_index(),
            albedo: self.albedo.storage_index(),
            light: self.light.storage_index(),
            history: self.history.storage_index(),
            frames: self.frames.storage_index(),
            anti_lag: self.anti_lag.storage_index(),
        }
    }
}

/// The G-buffers, signals and history of one view. A smaller render scale uses their top left part.
pub(super) struct Denoiser {
    signals: [SignalImages; 2],
    /// The kernel writes emission and unlit colour here, and composition adds the clean signals.
    pub frame: Film,
    scratch: Image,
    scratch_frames: Image,
    tile_stats: [Image; 2],
    block_stats: [Image; 2],
}

impl Denoiser {
    pub const PROGRAMS: [Program; 6] = [REPROJECT, SUM_BLOCKS, ANTI_LAG, ACCUMULATE, FILTER, COMPOSE];

    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        Ok(Self {
            signals: [SignalImages::new(recorder, size)?, SignalImages::new(recorder, size)?],
            frame: Film::new(recorder, size)?,
            scratch: Image::storage(recorder, "denoiser scratch", size, FLOATS)?,
            scratch_frames: Image::storage(recorder, "reprojected history length", size, SCALARS)?,
            tile_stats: stats_images(recorder, tiles(size))?,
            block_stats: stats_images(recorder, blocks(size))?,
        })
    }

    /// Makes the G-buffers the previous ones, and returns a job that names the images.
    pub fn begin_frame(&mut self) -> RealtimeJob {
        for signal in &mut self.signals {
            std::mem::swap(&mut signal.gbuffer, &mut signal.previous_gbuffer);
        }
        RealtimeJob {
            signals: self.signals.each_ref().map(SignalImages::indices),
            emission: self.frame.radiance.storage_index(),
            scratch: self.scratch.storage_index(),
            scratch_frames: self.scratch_frames.storage_index(),
            tiles: self.tile_stats.each_ref().map(Image::storage_index),
            blocks: self.block_stats.each_ref().map(Image::storage_index),
            ..RealtimeJob::default()
        }
    }

    /// Replaces each signal's noisy light with clean light.
    pub fn denoise(&self, encoder: &mut Encoder<'_>, realtime: Address) -> Result<()> {
        let size = encoder.constants().size;
        for signal in &self.signals {
            let mut job = DenoiseJob { signal: signal.indices(), ..self.job(realtime, &signal.light) };
            encoder.launch(REPROJECT, &job, size)?;
            encoder.barrier().launch(SUM_BLOCKS, &job, blocks(size))?;
            encoder.barrier().launch(ANTI_LAG, &job, tiles(size))?;
            encoder.barrier().launch(ACCUMULATE, &job, size)?;
            for stride in FILTER_STRIDES {
                job = DenoiseJob { source: job.target, target: job.source, stride, ..job };
                encoder.barrier().launch(FILTER, &job, size)?;
            }
            encoder.barrier();
        }
        Ok(())
    }

    /// Adds the signals to `frame`, and leaves motion vectors for TAA in the scratch image.
    pub fn compose(&self, encoder: &mut Encoder<'_>, realtime: Address) -> Result<()> {
        let size = encoder.constants().size;
        encoder.launch(COMPOSE, &self.job(realtime, &self.frame.radiance), size)
    }

    fn job(&self, realtime: Address, source: &Image) -> DenoiseJob {
        DenoiseJob {
            realtime,
            source: source.storage_index(),
            target: self.scratch.storage_index(),
            ..DenoiseJob::default()
        }
    }
}

fn tiles(size: [u32; 2]) -> [u32; 2] {
    size.map(|side| side.div_ceil(ANTI_LAG_TILE))
}

fn blocks(size: [u32; 2]) -> [u32; 2] {
    tiles(size).map(|side| side.div_ceil(ANTI_LAG_BLOCK))
}

/// The two halves of `TileStats` in `realtime/tile_stats.glsl`.
fn stats_images(recorder: &mut Recorder, size: [u32; 2]) -> Result<[Image; 2]> {
    Ok([Image::storage(recorder, "differences", size, FLOATS)?, Image::storage(recorder, "levels", size, FLOATS)?])
}
