//! What a running game feels of first uses and of background work, and the memory that it settles at.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use sunlit::prelude::*;
use sunlit::{EnvironmentMap, Fog};

use super::frames::milliseconds;
use super::report::median;
use super::{Bench, Row};
use crate::stage::Stage;

/// Long enough for what stands still to be merged, or merged again.
const QUIET_FRAMES: usize = 70;
/// Long enough for buffers that have been replaced to be freed.
const RETIRING_FRAMES: usize = 6;
const MAX_SETTLING: Duration = Duration::from_secs(600);

struct Game {
    stage: Stage,
    renderer: Renderer,
    view: View,
}

impl Game {
    /// It has streamed the scene in, in `realtime`.
    fn new(bench: &Bench<'_>, tracer: Tracer, size: [u32; 2]) -> Result<Self> {
        let stage = bench.stage(|options| (options.mode, options.size) = (Some(Mode::Realtime), Some(size)))?;
        let mut game = Self { view: stage.view(), stage, renderer: bench.renderer(tracer)? };
        game.view.settings.samples_per_frame = 1;
        game.view.settings.target_frame_time = None;
        game.renderer.set_streams(true);
        game.settle(|_, _| {})?;
        Ok(game)
    }

    /// Returns its time on the CPU and the GPU together.
    fn frame(&mut self) -> Result<f64> {
        let started = Instant::now();
        self.renderer.draw(&mut self.stage.world, &mut self.view)?;
        self.view.wait()?;
        Ok(milliseconds(started.elapsed()))
    }

    /// Draws until nothing is under way. Returns each frame's time.
    fn settle(&mut self, mut each_frame: impl FnMut(&mut World, usize)) -> Result<Vec<f64>> {
        let (started, mut times, mut quiet_frames) = (Instant::now(), Vec::new(), 0);
        while quiet_frames < QUIET_FRAMES {
            each_frame(&mut self.stage.world, times.len());
            times.push(self.frame()?);
            let stats = self.renderer.scene_stats();
            ensure!(
                started.elapsed() < MAX_SETTLING,
                "the scene has not come to rest after {} frames: {stats:?}",
                times.len()
            );
            quiet_frames = if stats.is_streaming || stats.is_optimizing { 0 } else { quiet_frames + 1 };
        }
        Ok(times)
    }
}

/// After each event: the longest frame, less the usual one before or after it, whichever is longer.
pub fn first_uses(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let [width, height] = bench.by_device([4096, 2048], [512, 256]);
    let radiance = (0..width * height).map(|texel| Vec3::splat(0.3 + (texel % 97) as f32 / 97.0));
    let panorama = Handle::new(EnvironmentMap::new(width, height, radiance.collect())?);
    let mut rows = Vec::new();
    for &tracer in &bench.tracers {
        let mut game = Game::new(bench, tracer, bench.size)?;
        let mut usual = median(game.settle(|_, _| {})?);
        let mut report = |event: &str, times: Vec<f64>| {
            let seconds = times.iter().sum::<f64>() / 1e3;
            let before = std::mem::replace(&mut usual, median(times[times.len() - QUIET_FRAMES / 4..].to_vec()));
            let longest = times.iter().copied().fold(0.0, f64::max);
            let longest_frame = times.iter().position(|&time| time == longest).unwrap_or_default();
            rows.push(
                Row::new(&format!("{event}, frame grows by"), tracer, vec![longest - usual.max(before)])
                    .with("usual_ms", usual)
                    .with("longest_frame", longest_frame as f64)
                    .with("frames", times.len() as f64)
                    .with("seconds", seconds),
            );
        };
        let world = &mut game.stage.world;
        let first = world.query::<(Entity, &Materials)>().iter(world).next();
        if let Some((entity, material)) = first.and_then(|(entity, own)| Some((entity, own.0.first()?.clone()))) {
            world.entity_mut(entity).entry::<Transform>().and_modify(|mut transform| transform.translation.y += 0.01);
            report("a move", game.settle(|_, _| {})?);
            material.edit(|material| (material.transmission, material.volume) = (1.0, true));
            report("glass", game.settle(|_, _| {})?);
        }
        game.view.settings.fog = Some(Fog::new([0.5; 3], 50.0));
        report("fog", game.settle(|_, _| {})?);
        game.stage.world.insert_resource(Environment::Map { map: panorama.clone(), intensity: 1.0, rotation: 0.0 });
        report("a panorama", game.settle(|_, _| {})?);
        let move_sun = |world: &mut World, frame: usize| {
            world.insert_resource(Environment::Sky(Sky::with_sun([0.005 * frame.min(QUIET_FRAMES) as f32, 1.0, 0.3])));
        };
        report("a moving sun", game.settle(move_sun)?);
    }
    Ok(rows)
}

/// The GPU memory of the scene under a tiny view, and how long it takes to get there. Then what a whole view adds.
pub fn memory(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let on_tracer = |&tracer: &Tracer| {
        // Earlier benchmarks' memory is freed only once later frames have finished.
        let mut empty = World::new();
        empty.spawn(Camera::default());
        bench.renderer(tracer)?.render(&mut empty, &mut View::new([1, 1]), 1)?;
        let (bytes_before, started) = (bench.gpu.allocated_bytes(), Instant::now());
        let mut game = Game::new(bench, tracer, [16, 16])?;
        let megabytes_since = |before: u64| bench.gpu.allocated_bytes().saturating_sub(before) as f64 / 1e6;
        let mut row = Row::new("loaded and compressed", tracer, vec![milliseconds(started.elapsed())])
            .with("gpu_megabytes", megabytes_since(bytes_before));
        let scene_bytes = bench.gpu.allocated_bytes();
        game.view.settings.size = bench.size;
        for (name, scale) in [("half_scale_view_megabytes", 0.5), ("view_megabytes", 1.0)] {
            game.view.settings.render_scale = scale;
            (0..RETIRING_FRAMES).try_for_each(|_| game.frame().map(drop))?;
            row = row.with(name, megabytes_since(scene_bytes));
        }
        Ok(row)
    };
    bench.tracers.iter().map(on_tracer).collect()
}
