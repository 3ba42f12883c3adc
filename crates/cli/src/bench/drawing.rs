//! The GPU time of one sample, from timestamps.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use sunlit::bench::RayWalk;
use sunlit::prelude::*;

use super::compare::mean;
use super::forms::Form;
use super::{Bench, Row, WARM_UP};
use crate::args::Options;
use crate::stage::Stage;

/// Tracers differ only where surfaces coincide or a ray grazes an edge.
const MAX_DISAGREEMENT: f64 = 0.02;

/// Each pixel walks a diffuse path of up to five closest-hit rays through the scene, made opaque.
pub fn ray_walk(bench: &Bench<'_>) -> Result<Vec<Row>> {
    walk(bench, bench.stage(make_walkable)?, "ray walk")
}

/// The ray walk through each form of the scene.
pub fn forms(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for (name, form) in Form::ALL {
        let mut stage = bench.stage(make_walkable)?;
        form.apply(&mut stage.world)?;
        rows.extend(walk(bench, stage, &format!("ray walk, {name}"))?);
    }
    Ok(rows)
}

/// The ray walk and `path` among many overlapping instances. Only `path` has the cut-outs.
pub fn forest(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut options = Options { size: Some(bench.size), ..Options::default() };
    make_walkable(&mut options);
    let mut rows = walk(bench, Stage::from_demo(crate::demo::find("forest")?, &options)?, "forest, ray walk")?;
    let as_path = |view: &mut View| (view.settings.mode, view.settings.bounces) = (Mode::Path, 4);
    rows.extend(measure_mode(bench, &mut bench.demo("forest")?, &mut renderers(bench)?, "forest, path", as_path)?);
    Ok(rows)
}

fn make_walkable(options: &mut Options) {
    (options.clay, options.bounces) = (Some(0.7), Some(4));
}

fn walk(bench: &Bench<'_>, mut stage: Stage, name: &str) -> Result<Vec<Row>> {
    let mut renderers = renderers(bench)?;
    let mut walks: Vec<RayWalk> = renderers.iter().map(|_| RayWalk::default()).collect();
    let settings = stage.view().settings;
    let times = time_in_turns(bench, |index, samples| {
        Ok(walks[index].run(&mut renderers[index], &mut stage.world, &settings, samples)?)
    })?;
    let means = walks.iter().map(RayWalk::means).collect::<Result<Vec<_>, _>>()?;
    let rows = agreeing_rows(bench, name, times, means.iter().map(|means| means.radiance).collect())?;

    let mut meshes = stage.world.query::<&MeshInstance>();
    let meshes: HashMap<_, _> =
        meshes.iter(&stage.world).map(|mesh| mesh.0.get()).map(|mesh| (Arc::as_ptr(&mesh), mesh)).collect();
    let triangles: usize = meshes.values().map(|mesh| mesh.triangle_count()).sum();
    let pixels = f64::from(bench.size[0]) * f64::from(bench.size[1]);
    let with_rate = |(index, row): (usize, Row)| {
        let rate = means[index].rays * pixels / row.median_ms / 1e3;
        let bytes = renderers[index].scene_stats().tree_bytes as f64 / triangles.max(1) as f64;
        row.with("mrays_per_second", rate).with("bytes_per_triangle", bytes)
    };
    Ok(rows.into_iter().enumerate().map(with_rate).collect())
}

/// The modes that accumulate, and `reflect` with direct light alone, which casts the same shadow rays as `raster`.
pub fn modes(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let (mut stage, mut renderers, mut rows) = (bench.stage(|_| {})?, renderers(bench)?, Vec::new());
    let bounces = stage.settings.bounces;
    let workloads = [
        ("path", Mode::Path, bounces),
        ("reflect", Mode::Reflect, bounces),
        ("reflect --bounces=1", Mode::Reflect, 1),
        ("raster", Mode::Raster, 1),
    ];
    for (name, mode, bounces) in workloads {
        if bench.arguments.options.mode.is_none_or(|wanted| wanted == mode) {
            let configure = |view: &mut View| (view.settings.mode, view.settings.bounces) = (mode, bounces);
            rows.extend(measure_mode(bench, &mut stage, &mut renderers, name, configure)?);
        }
    }
    Ok(rows)
}

fn renderers(bench: &Bench<'_>) -> Result<Vec<Renderer>> {
    bench.tracers.iter().map(|&tracer| bench.renderer(tracer)).collect()
}

fn measure_mode(
    bench: &Bench<'_>,
    stage: &mut Stage,
    renderers: &mut [Renderer],
    workload: &str,
    configure: impl Fn(&mut View),
) -> Result<Vec<Row>> {
    let mut views: Vec<View> = renderers.iter().map(|_| stage.view()).collect();
    views.iter_mut().for_each(configure);
    let times = time_in_turns(bench, |index, samples| {
        let view = &mut views[index];
        view.settings.samples_per_frame = samples;
        view.settings.most_samples = samples;
        view.reset();
        renderers[index].draw(&mut stage.world, view)?;
        view.wait()?;
        Ok(view.sampling_milliseconds())
    })?;
    let read = |(renderer, view): (&Renderer, &mut View)| Ok(mean(&renderer.read(view)?));
    let means = renderers.iter().zip(&mut views).map(read).collect::<Result<_>>()?;
    agreeing_rows(bench, workload, times, means)
}

/// Each tracer's milliseconds for one sample, in every round. `draw` takes a tracer's index and a number of samples.
///
/// A round reads nothing back, since a GPU that is left idle meanwhile lowers its clocks.
fn time_in_turns(bench: &Bench<'_>, mut draw: impl FnMut(usize, u32) -> Result<f64>) -> Result<Vec<Vec<f64>>> {
    let samples = bench.arguments.options.spp.unwrap_or(bench.by_device(8, 1));
    let mut round = || -> Result<Vec<f64>> { (0..bench.tracers.len()).map(|index| draw(index, samples)).collect() };
    // The first round compiles and uploads.
    ensure!(round()?.iter().all(|&milliseconds| milliseconds > 0.0), "this device has no timestamps");
    let warm = Instant::now() + WARM_UP;
    while Instant::now() < warm {
        round()?;
    }
    let progress = ProgressBar::new(bench.rounds.into());
    let mut times = vec![Vec::new(); bench.tracers.len()];
    for _ in progress.wrap_iter(0..bench.rounds) {
        for (times, milliseconds) in times.iter_mut().zip(round()?) {
            times.push(milliseconds / f64::from(samples));
        }
    }
    progress.finish_and_clear();
    Ok(times)
}

/// A row for each tracer, after checking that their pictures have the same mean.
fn agreeing_rows(bench: &Bench<'_>, workload: &str, times: Vec<Vec<f64>>, means: Vec<f64>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    for ((&tracer, times), &mean) in bench.tracers.iter().zip(times).zip(&means) {
        let first = means[0];
        ensure!(
            (mean - first).abs() <= MAX_DISAGREEMENT * first,
            "{workload}: {tracer} drew a mean of {mean}, against {first}"
        );
        rows.push(Row::new(workload, tracer, times).with("image_mean", mean));
    }
    Ok(rows)
}
