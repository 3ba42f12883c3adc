//! Turns noisy signals into clean light: reprojection, anti-lag, accumulation and an à-trous filter.

use sunlit_pipelines::{Encoder, Program};
use sunlit_shaders::layout::{DENOISER_GROUP, DenoiseJob, RealtimeJob, SIGNAL_DIRECT};
use sunlit_vulkan_core::{Address, Result};

use super::ROW_WORKGROUP;
use super::buffers::{blocks, tiles};

const REPROJECT: Program = Program::compute("realtime/reproject.comp", [DENOISER_GROUP; 2]);
const SUM_BLOCKS: Program = Program::per_pixel("realtime/blocks.comp");
const ANTI_LAG: Program = Program::per_pixel("realtime/anti_lag.comp");
const ACCUMULATE: Program = Program::compute("realtime/accumulate.comp", ROW_WORKGROUP);
const FILTER: Program = Program::compute("realtime/filter.comp", ROW_WORKGROUP);
const COMPOSE: Program = Program::compute("realtime/compose.comp", ROW_WORKGROUP);
pub(super) const PROGRAMS: [Program; 6] = [REPROJECT, SUM_BLOCKS, ANTI_LAG, ACCUMULATE, FILTER, COMPOSE];

/// The taps of each level of the filter are this many texels apart. Direct light has more texels and less noise, so it
/// gets fewer levels. Each has an odd number, so that the last writes the signal's own array.
const DIRECT_STEPS: &[i32] = &[1, 3, 9];
const COARSE_STEPS: &[i32] = &[1, 2, 4, 8, 16];

/// Replaces each signal's noisy light with clean light. `address` is that of the `job`.
pub(super) fn denoise(encoder: &mut Encoder<'_>, job: &RealtimeJob, address: Address) -> Result<()> {
    let signals = job.signals.iter().filter(|signal| signal.light != 0);
    let mut jobs: Vec<DenoiseJob> =
        signals.map(|&signal| DenoiseJob { realtime: address, signal, step: 0, padding: 0 }).collect();
    for_each_signal(encoder, REPROJECT, &jobs, |size| size)?;
    if job.may_have_changed != 0 {
        for_each_signal(encoder, SUM_BLOCKS, &jobs, blocks)?;
    }
    for_each_signal(encoder, ANTI_LAG, &jobs, tiles)?;
    for_each_signal(encoder, ACCUMULATE, &jobs, |size| size)?;
    for level in 0..COARSE_STEPS.len() {
        jobs.retain(|job| level < filter_steps(job).len());
        for job in &mut jobs {
            job.step = filter_steps(job)[level];
        }
        for_each_signal(encoder, FILTER, &jobs, |size| size)?;
        for job in &mut jobs {
            std::mem::swap(&mut job.signal.light, &mut job.signal.scratch);
        }
    }
    Ok(())
}

/// Adds the signals to the emission, and leaves motion vectors for TAA.
pub(super) fn compose(encoder: &mut Encoder<'_>, job: &RealtimeJob, address: Address) -> Result<()> {
    let signal = job.signals[SIGNAL_DIRECT as usize];
    encoder.launch(COMPOSE, &DenoiseJob { realtime: address, signal, step: 0, padding: 0 }, signal.grid.size)
}

/// The signals run side by side, and what follows waits for them all.
fn for_each_signal(
    encoder: &mut Encoder<'_>,
    program: Program,
    jobs: &[DenoiseJob],
    threads: fn([u32; 2]) -> [u32; 2],
) -> Result<()> {
    jobs.iter().try_for_each(|job| encoder.launch(program, job, threads(job.signal.grid.size)))?;
    encoder.barrier();
    Ok(())
}

fn filter_steps(job: &DenoiseJob) -> &'static [i32] {
    if job.signal.grid.signal == SIGNAL_DIRECT { DIRECT_STEPS } else { COARSE_STEPS }
}
