//! What it takes to get a scene on screen: time and memory, and how they grow.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sunlit::prelude::*;

use super::frames::milliseconds;
use super::report::median;
use super::{Bench, Row};
use crate::signals;

const MAX_ROUNDS: u32 = 3;
/// Enough for the driver's acceleration structures to be compacted.
const SETTLING_FRAMES: u32 = 16;

/// From the start of a new process to its first picture. A run before the timed ones fills the pipeline cache.
pub fn start(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let mut rows = Vec::new();
    for &tracer in &bench.tracers {
        first_picture(bench, tracer, folder.path())?;
        let mut runs = Vec::new();
        for _ in 0..bench.rounds.min(MAX_ROUNDS) {
            runs.push(first_picture(bench, tracer, folder.path())?);
        }
        let figure = |name: &str| -> Vec<f64> { runs.iter().filter_map(|stats| stats[name].as_f64()).collect() };
        let row = Row::new("start to first picture", tracer, figure("total_ms"));
        rows.push(
            row.with("load_ms", median(figure("load_ms"))).with("first_frame_ms", median(figure("first_frame_ms"))),
        );
    }
    Ok(rows)
}

/// Runs another `sunlit`, and returns its stats.
fn first_picture(bench: &Bench<'_>, tracer: Tracer, folder: &Path) -> Result<serde_json::Value> {
    ensure!(!signals::has_arrived(), "interrupted");
    let mut sunlit = Command::new(std::env::current_exe()?);
    match &bench.arguments.file {
        Some(file) => sunlit.arg("render").arg(std::path::absolute(file)?),
        None => sunlit.args(["demo", &bench.arguments.demo]),
    };
    let loading = &bench.arguments.options.loading;
    if let Some(scene) = &loading.scene {
        sunlit.arg(format!("--scene={scene}"));
    }
    for assets in &loading.assets {
        sunlit.arg("--assets").arg(std::path::absolute(assets)?);
    }
    let stats = folder.join("stats.json");
    sunlit.args([format!("--size={}x{}", bench.size[0], bench.size[1]), format!("--tracer={tracer}")]);
    sunlit.args(["--spp=1", "--device", &bench.gpu.info().name]);
    sunlit.arg("-o").arg(folder.join("first.png")).arg("--stats").arg(&stats);
    let output = sunlit.output().context("cannot start another sunlit")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(serde_json::from_slice(&std::fs::read(&stats)?)?)
}

/// A crumpled ball, and one of ten times the triangles: the time from its mesh to a picture, and its memory.
pub fn growth(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    let few = bench.by_device(200_000.0_f32, 10_000.0);
    for &tracer in &bench.tracers {
        let mut renderer = bench.renderer(tracer)?;
        let mut view = View::new([64, 36]);
        view.settings.aov = sunlit::Aov::Normal;
        let mut load = |triangles: f32| -> Result<(f64, f64)> {
            let mut world = World::new();
            world.spawn((Camera::default(), Transform::from_xyz(0.0, 0.0, 3.0)));
            for _ in 0..2 {
                renderer.render(&mut world, &mut view, 1)?;
            }
            world.spawn(MeshInstance::new(crumpled_ball(triangles)?));
            let bytes_before = bench.gpu.allocated_bytes();
            let started = Instant::now();
            renderer.render(&mut world, &mut view, 1)?;
            let time = milliseconds(started.elapsed());
            for _ in 0..SETTLING_FRAMES {
                renderer.render(&mut world, &mut view, 1)?;
            }
            Ok((time, bench.gpu.allocated_bytes().saturating_sub(bytes_before) as f64 / 1e6))
        };
        load(100.0)?;
        let [small, large] = [load(few)?, load(10.0 * few)?];
        let row = |triangles: f32, (time, megabytes): (f64, f64)| {
            Row::new(&format!("{triangles} triangles, loaded"), tracer, vec![time]).with("gpu_megabytes", megabytes)
        };
        let grown =
            row(10.0 * few, large).with("time_ratio", large.0 / small.0).with("memory_ratio", large.1 / small.1);
        rows.extend([row(few, small), grown]);
    }
    Ok(rows)
}

fn crumpled_ball(triangles: f32) -> Result<Geometry> {
    let ball = Geometry::uv_sphere(1.0, triangles.sqrt() as u32)?;
    let crumple = |&point: &Vec3| point * (1.0 + 0.1 * (23.0 * point).map(f32::sin).element_product());
    Ok(Geometry::new(ball.positions().iter().map(crumple).collect(), ball.triangles().to_vec())?.with_smooth_normals())
}
