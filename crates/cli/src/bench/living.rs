//! What it costs to follow a world: many instances, and many poses.

use anyhow::Result;
use sunlit::prelude::*;
use sunlit_assets::workloads;

use super::frames::{self, Cost, animate, milliseconds};
use super::report::median;
use super::{Bench, Row};
use crate::stage::Stage;

const TLAS_PASSES: [&str; 2] = ["instances", "top level"];
const POSING_PASSES: [&str; 2] = ["deform", "refit"];

/// The swarm, and one ten times its size: all moving, with one coming or going on every frame too, and still.
pub fn instances(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let few = bench.arguments.instances.unwrap_or(bench.by_device(100_000, 1_000)) as usize;
    for count in [few, 10 * few] {
        let mut stage = small_picture(bench.workload("swarm", |world| workloads::swarm(world, count))?);
        let visitor = stage.world.spawn(MeshInstance::new(Geometry::cuboid([1.0; 3])?)).id();
        for &tracer in &bench.tracers {
            let mut renderer = bench.renderer(tracer)?;
            let moving = frames::time(bench, &mut stage, &mut renderer, animate)?;
            let megabytes = bench.gpu.allocated_bytes() as f64 / 1e6;
            let rebuilt = frames::time(bench, &mut stage, &mut renderer, |stage, frame| {
                animate(stage, frame);
                let visibility = if frame.is_multiple_of(2) { Visibility::Hidden } else { Visibility::default() };
                stage.world.entity_mut(visitor).insert(visibility);
            })?;
            let still = frames::time(bench, &mut stage, &mut renderer, |_, _| {})?;
            let max_when_still = still.iter().map(|cost| cost.of_passes(&TLAS_PASSES)).fold(0.0, f64::max);
            rows.extend([
                on_cpu(&format!("{count} moving"), tracer, &moving),
                on_gpu(&format!("{count} moving"), tracer, &moving, &TLAS_PASSES).with("gpu_megabytes", megabytes),
                on_gpu(&format!("{count} rebuilt"), tracer, &rebuilt, &TLAS_PASSES),
                on_cpu(&format!("{count} still"), tracer, &still).with("gpu_ms", max_when_still),
            ]);
        }
    }
    Ok(rows)
}

/// The crowd: skinning, morphing and refitting.
pub fn characters(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let count = bench.by_device(200, 4);
    let mut stage = small_picture(bench.workload("crowd", |world| workloads::crowd(world, count))?);
    for &tracer in &bench.tracers {
        let costs = frames::time(bench, &mut stage, &mut bench.renderer(tracer)?, animate)?;
        let name = format!("{count} characters");
        let deform = costs.iter().map(|cost| cost.of_passes(&["deform"]));
        let gpu = on_gpu(&name, tracer, &costs, &POSING_PASSES).with("deform_ms", median(deform.collect()));
        rows.extend([on_cpu(&name, tracer, &costs), gpu.with("triangles", costs[0].scene.triangles as f64)]);
    }
    Ok(rows)
}

/// The picture is not what is timed.
fn small_picture(mut stage: Stage) -> Stage {
    stage.settings.size = [64, 36];
    stage.settings.mode = Mode::Path;
    stage.settings.aov = sunlit::Aov::Normal;
    stage
}

fn on_cpu(name: &str, tracer: Tracer, costs: &[Cost]) -> Row {
    let propagation = median(costs.iter().map(|cost| milliseconds(cost.scene.propagation_time)).collect());
    let sync = costs.iter().map(|cost| milliseconds(cost.scene.sync_time)).collect();
    Row::new(&format!("{name}, CPU"), tracer, sync).with("propagation_ms", propagation)
}

fn on_gpu(name: &str, tracer: Tracer, costs: &[Cost], passes: &[&str]) -> Row {
    Row::new(&format!("{name}, GPU"), tracer, costs.iter().map(|cost| cost.of_passes(passes)).collect())
}
