//! What it takes to get a scene on screen: time and memory, and how they grow.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use sunlit::prelude::*;

use super::frames::milliseconds;
use super::{Bench, Row};

const MAX_ROUNDS: u32 = 3;
/// Enough for the driver's structures to be compacted.
const SETTLING_FRAMES: u32 = 16;

/// From the start of a new process to its first picture. A run before the timed ones fills the pipeline cache.
pub fn start(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let (picture, stats) = (folder.path().join("first.png"), folder.path().join("stats.json"));
    let run = |tracer: Tracer| -> Result<serde_json::Value> {
        let mut sunlit = Command::new(std::env::current_exe()?);
        match &bench.arguments.scene {
            Some(scene) => sunlit.arg("render").arg(std::path::absolute(scene)?),
            None => sunlit.args(["demo", &bench.arguments.demo]),
        };
        sunlit.args([format!("--size={}x{}", bench.size[0], bench.size[1]), format!("--tracer={tracer}")]);
        sunlit.args(["--spp=1", "--device", &bench.gpu.info().name, "-o"]).arg(&picture).arg("--stats").arg(&stats);
        let output = sunlit.output().context("cannot start another sunlit")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Ok(serde_json::from_slice(&std::fs::read(&stats)?)?)
    };
    let on_tracer = |&tracer: &Tracer| {
        let runs: Vec<_> = (0..=bench.rounds.min(MAX_ROUNDS)).map(|_| run(tracer)).collect::<Result<_>>()?;
        let figure = |name: &str| -> Vec<f64> { runs[1..].iter().filter_map(|stats| stats[name].as_f64()).collect() };
        let row = Row::new("start to first picture", tracer, figure("total_ms"));
        Ok(["load_ms", "first_frame_ms"]
            .into_iter()
            .fold(row, |row, name| row.with(name, super::report::median(figure(name)))))
    };
    bench.tracers.iter().map(on_tracer).collect()
}

/// A crumpled ball, and one of ten times the triangles: the time from its mesh to a picture, and its memory.
pub fn growth(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let (mut rows, few) = (Vec::new(), bench.by_device(200_000.0_f32, 10_000.0));
    for &tracer in &bench.tracers {
        let (mut renderer, mut view) = (bench.renderer(tracer)?, View::new([64, 36]));
        view.settings.aov = sunlit::Aov::Normal;
        let mut load = |triangles: f32| -> Result<(f64, f64)> {
            let mut world = World::new();
            world.spawn((Camera::default(), Transform::from_xyz(0.0, 0.0, 3.0)));
            (0..2).try_for_each(|_| renderer.render(&mut world, &mut view, 1).map(drop))?;
            world.spawn(MeshInstance::new(crumpled_ball(triangles)?));
            let (bytes_before, started) = (bench.gpu.allocated_bytes(), Instant::now());
            renderer.render(&mut world, &mut view, 1)?;
            let time = milliseconds(started.elapsed());
            (0..SETTLING_FRAMES).try_for_each(|_| renderer.render(&mut world, &mut view, 1).map(drop))?;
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
