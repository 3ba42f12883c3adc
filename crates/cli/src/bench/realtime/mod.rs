//! The `realtime` mode: how long its frames take, and how near they come to converged `path`.

pub mod effects;
#[cfg(feature = "flip")]
mod quality;
mod walk;

use anyhow::Result;
#[cfg(feature = "flip")]
pub use quality::quality;
use sunlit::prelude::*;
use sunlit_assets::workloads;
use walk::Walk;

use super::compare::mean;
use super::frames::{self, Cost};
use super::report::median;
use super::{Bench, Row};
use crate::stage::Stage;

/// The walk turns back after this many frames, so that it stays in the scene.
const WALK_FRAMES: u32 = 30;

/// Every pass of a frame, on the walk.
pub fn frame_time(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let on_tracer = |&tracer: &Tracer| {
        let mut stage = bench.stage(|options| options.mode = Some(Mode::Realtime))?;
        Ok(row("realtime", tracer, &time_walk(bench, &mut stage, &mut bench.renderer(tracer)?)?))
    };
    bench.tracers.iter().map(on_tracer).collect()
}

fn time_walk(bench: &Bench<'_>, stage: &mut Stage, renderer: &mut Renderer) -> Result<Vec<Cost>> {
    let walk = Walk::spawn(stage)?;
    frames::time(bench, stage, renderer, |stage, frame| {
        walk.pose(stage, (frame % (2 * WALK_FRAMES)).abs_diff(WALK_FRAMES))
    })
}

/// The `lights` demo, with 10 lamps and with 1,000.
pub fn many_lights(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for &tracer in &bench.tracers {
        let time = |count: usize| -> Result<Row> {
            let mut stage = bench.workload("lights", |world| workloads::lights(world, count))?;
            let renderer = &mut bench.renderer(tracer)?;
            let costs = frames::time(bench, &mut stage, renderer, frames::animate)?;
            let sync = median(costs.iter().map(|cost| frames::milliseconds(cost.scene.sync_time)).collect());
            Ok(row(&format!("{count} lights"), tracer, &costs)
                .with("cpu_ms", sync)
                .with("mean_against_path", light_in_motion(bench, &mut stage, renderer)?))
        };
        let few = time(10)?;
        let many = time(1000)?;
        let ratio = many.median_ms / few.median_ms;
        rows.extend([few, many.with("against_10", ratio)]);
    }
    Ok(rows)
}

/// The mean radiance of a frame in which everything has been moving for a while, against that of `path`.
fn light_in_motion(bench: &Bench<'_>, stage: &mut Stage, renderer: &mut Renderer) -> Result<f64> {
    let mut view = stage.view();
    view.settings.samples_per_frame = 1;
    for frame in 0..bench.by_device(60, 4) {
        frames::animate(stage, frame);
        renderer.draw(&mut stage.world, &mut view)?;
    }
    let moving = mean(&renderer.read(&mut view)?);
    view.settings.mode = Mode::Path;
    Ok(moving / mean(&renderer.render(&mut stage.world, &mut view, 4)?))
}

fn row(name: &str, tracer: Tracer, costs: &[Cost]) -> Row {
    let of_pass = |name: &str| median(costs.iter().map(|cost| cost.of_passes(&[name])).collect());
    Row::new(name, tracer, costs.iter().map(Cost::of_all_passes).collect())
        .with("direct_ms", of_pass("direct"))
        .with("cache_ms", of_pass("light cache"))
        .with("bounce_ms", of_pass("bounce"))
        .with("denoise_ms", of_pass("denoise"))
        .with("anti_alias_ms", of_pass("anti-alias"))
}
