//! The `realtime` mode: how long its frames take, and how near they come to converged `path`.

#[cfg(feature = "flip")]
mod quality;
mod walk;

use anyhow::Result;
#[cfg(feature = "flip")]
pub use quality::quality;
use sunlit::prelude::*;
use sunlit_assets::workloads;
use walk::Walk;

use super::frames::{self, Cost};
use super::report::median;
use super::{Bench, Row};

/// The walk turns back after this many frames, so that it stays in the scene.
const WALK_FRAMES: u32 = 30;

/// Every pass of a frame, on the walk.
pub fn frame_time(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut stage = bench.stage(|options| options.mode = Some(Mode::Realtime))?;
    let walk = Walk::spawn(&mut stage)?;
    let on_tracer = |&tracer: &Tracer| {
        let there_and_back =
            |stage: &mut _, frame: u32| walk.pose(stage, (frame % (2 * WALK_FRAMES)).abs_diff(WALK_FRAMES));
        Ok(row("realtime", tracer, &frames::time(bench, &mut stage, &mut bench.renderer(tracer)?, there_and_back)?))
    };
    bench.tracers.iter().map(on_tracer).collect()
}

/// The `lights` demo, with 10 lamps and with 1,000.
pub fn many_lights(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &tracer in &bench.tracers {
        let time = |count: usize| -> Result<Row> {
            let mut stage = bench.workload("lights", |world| workloads::lights(world, count))?;
            let costs = frames::time(bench, &mut stage, &mut bench.renderer(tracer)?, frames::animate)?;
            let sync = median(costs.iter().map(|cost| frames::milliseconds(cost.scene.sync_time)).collect());
            Ok(row(&format!("{count} lights"), tracer, &costs).with("cpu_ms", sync))
        };
        let few = time(10)?;
        let many = time(1000)?;
        let ratio = many.median_ms / few.median_ms;
        rows.extend([few, many.with("against_10", ratio)]);
    }
    Ok(rows)
}

fn row(name: &str, tracer: Tracer, costs: &[Cost]) -> Row {
    let of_pass = |name: &str| median(costs.iter().map(|cost| cost.of_passes(&[name])).collect());
    Row::new(name, tracer, costs.iter().map(Cost::of_all_passes).collect())
        .with("cache_ms", of_pass("radiance cache"))
        .with("trace_ms", of_pass("realtime"))
        .with("denoise_ms", of_pass("denoise"))
        .with("anti_alias_ms", of_pass("anti-alias"))
}
