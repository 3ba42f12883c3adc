//! The GPU time of one sample, from timestamps.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use sunlit::Picture;
use sunlit::prelude::*;

use super::compare::mean;
use super::{Bench, Row, WARM_UP};
use crate::args::Options;
use crate::stage::Stage;

/// Tracers differ only where surfaces coincide or a ray grazes an edge.
const MAX_DISAGREEMENT: f64 = 0.02;

/// Each pixel walks a diffuse path of up to five closest-hit rays through the scene, made opaque.
pub fn ray_walk(bench: &Bench<'_>) -> Result<Vec<Row>> {
    walk(bench, bench.stage(make_walkable)?, "ray walk")
}

/// The ray walk and `path` among many overlapping instances. Only `path` has the cut-outs.
pub fn forest(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut options = Options { size: Some(bench.size), ..Options::default() };
    make_walkable(&mut options);
    let mut rows = walk(bench, Stage::from_demo(crate::demo::find("forest")?, &options)?, "forest, ray walk")?;
    let as_path = |view: &mut View| (view.settings.mode, view.settings.bounces) = (Mode::Path, 4);
    let measured = measure(bench, &mut bench.demo("forest")?, &mut renderers(bench)?, "forest, path", as_path)?;
    rows.extend(measured.into_iter().map(|(row, _)| row));
    Ok(rows)
}

fn make_walkable(options: &mut Options) {
    (options.clay, options.bounces) = (Some(0.7), Some(4));
}

fn walk(bench: &Bench<'_>, mut stage: Stage, name: &str) -> Result<Vec<Row>> {
    let mut renderers = renderers(bench)?;
    let measured = measure(bench, &mut stage, &mut renderers, name, View::walk_rays)?;
    let mut meshes = stage.world.query::<&MeshInstance>();
    let meshes: HashMap<_, _> =
        meshes.iter(&stage.world).map(|mesh| mesh.0.get()).map(|mesh| (Arc::as_ptr(&mesh), mesh)).collect();
    let triangles: usize = meshes.values().map(|mesh| mesh.triangle_count()).sum();
    let pixels = f64::from(bench.size[0]) * f64::from(bench.size[1]);
    let with_rate = |((row, picture), renderer): ((Row, Picture), &Renderer)| {
        let rate = picture.mean_rays() * pixels / row.median_ms / 1e3;
        let bytes = renderer.scene_stats().tree_bytes as f64 / triangles.max(1) as f64;
        row.with("mrays_per_second", rate).with("bytes_per_triangle", bytes)
    };
    Ok(measured.into_iter().zip(&renderers).map(with_rate).collect())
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
            rows.extend(measure(bench, &mut stage, &mut renderers, name, configure)?.into_iter().map(|(row, _)| row));
        }
    }
    Ok(rows)
}

fn renderers(bench: &Bench<'_>) -> Result<Vec<Renderer>> {
    bench.tracers.iter().map(|&tracer| bench.renderer(tracer)).collect()
}

/// Takes the tracers in turn in each round, and checks that they drew the same picture.
fn measure(
    bench: &Bench<'_>,
    stage: &mut Stage,
    renderers: &mut [Renderer],
    workload: &str,
    configure: impl Fn(&mut View),
) -> Result<Vec<(Row, Picture)>> {
    let samples = bench.arguments.options.spp.unwrap_or(bench.by_device(8, 1));
    let mut views: Vec<View> = renderers.iter().map(|_| stage.view()).collect();
    views.iter_mut().for_each(configure);
    let first = |(renderer, view): (&mut Renderer, &mut View)| renderer.render(&mut stage.world, view, samples);
    let pictures: Vec<Picture> = renderers.iter_mut().zip(&mut views).map(first).collect::<Result<_, _>>()?;
    // A round reads nothing back, since a GPU that is left idle meanwhile lowers its clocks.
    let mut round = || -> Result<Vec<f64>> {
        let draw = |(renderer, view): (&mut Renderer, &mut View)| {
            (view.settings.samples_per_frame, view.settings.most_samples) = (samples, samples);
            view.reset();
            renderer.draw(&mut stage.world, view)?;
            view.wait()?;
            ensure!(view.sampling_milliseconds() > 0.0, "this device has no timestamps");
            Ok(view.sampling_milliseconds() / f64::from(samples))
        };
        renderers.iter_mut().zip(&mut views).map(draw).collect()
    };
    let progress = ProgressBar::new(bench.rounds.into());
    let warm = Instant::now() + WARM_UP;
    while Instant::now() < warm {
        round()?;
    }
    let mut times = vec![Vec::new(); pictures.len()];
    for _ in progress.wrap_iter(0..bench.rounds) {
        times.iter_mut().zip(round()?).for_each(|(times, milliseconds)| times.push(milliseconds));
    }
    progress.finish_and_clear();

    let first_mean = mean(&pictures[0]);
    let finish = |((&tracer, times), picture): ((&Tracer, Vec<f64>), Picture)| {
        let (row, mean) = (Row::new(workload, tracer, times), mean(&picture));
        ensure!(
            (mean - first_mean).abs() <= MAX_DISAGREEMENT * first_mean,
            "{workload}: {tracer} drew a mean of {mean}, against {first_mean}"
        );
        Ok((row.with("image_mean", mean), picture))
    };
    bench.tracers.iter().zip(times).zip(pictures).map(finish).collect()
}
