//! How much longer frames take while a scene streams in.

use std::time::{Duration, Instant};

use anyhow::Result;
use sunlit::prelude::*;
use sunlit::{LoadState, Loader, ModelInstance};
use sunlit_assets::DEMOS;

use super::frames::{self, FRAME_SECONDS, milliseconds};
use super::report::median;
use super::{Bench, Row};
use crate::stage::Stage;

const QUIET_FRAMES: u32 = 16;
const MAX_ROUNDS: u32 = 3;

/// The scene enters the running `reflections` demo. The time is the longest frame's on the CPU, less the usual one's.
pub fn into_a_running_scene(bench: &Bench<'_>) -> Result<Vec<Row>> {
    let on_tracer = |&tracer: &Tracer| {
        let rounds = (0..bench.rounds.min(MAX_ROUNDS)).map(|_| stream(bench, tracer));
        let (growths, seconds): (Vec<f64>, Vec<f64>) = rounds.collect::<Result<_>>()?;
        Ok(Row::new("streaming, frame grows by", tracer, growths).with("seconds_to_arrive", median(seconds)))
    };
    bench.tracers.iter().map(on_tracer).collect()
}

fn stream(bench: &Bench<'_>, tracer: Tracer) -> Result<(f64, f64)> {
    let stage = bench.demo("reflections")?;
    let mut game =
        Game { view: stage.view(), stage, renderer: bench.renderer(tracer)?, loader: Loader::new(), frame: 0 };
    game.view.settings.size = bench.size.map(|side| side.div_ceil(4));
    game.frame()?;
    game.renderer.set_streams(true);
    let usual = median((0..QUIET_FRAMES).map(|_| game.frame()).collect::<Result<_>>()?);

    let options = bench.arguments.options.loading.gltf_options();
    let model = bench.arguments.file.as_ref().map(|path| game.loader.load_gltf_with(path, &options));
    match &model {
        Some(model) => {
            game.stage.world.spawn(ModelInstance::new(model));
        }
        None => {
            (DEMOS[0].spawn)(&mut game.stage.world)?;
        }
    }
    let started = Instant::now();
    let mut longest = 0.0_f64;
    let mut arrived = Duration::ZERO;
    let mut quiet_frames = 0;
    // Compaction follows the last upload by some frames.
    while quiet_frames < QUIET_FRAMES {
        longest = longest.max(game.frame()?);
        quiet_frames += 1;
        let is_loading = match model.as_ref().map(|model| model.state()) {
            Some(LoadState::Failed(error)) => anyhow::bail!("{error}"),
            state => matches!(state, Some(LoadState::Loading)),
        };
        if is_loading || game.renderer.scene_stats().is_streaming {
            arrived = started.elapsed();
            quiet_frames = 0;
        }
    }
    Ok((longest - usual, arrived.as_secs_f64()))
}

struct Game {
    stage: Stage,
    renderer: Renderer,
    view: View,
    loader: Loader,
    frame: u32,
}

impl Game {
    /// Draws at 60 frames a second, and returns the CPU time of loader and renderer.
    fn frame(&mut self) -> Result<f64> {
        self.frame += 1;
        frames::animate(&mut self.stage, self.frame);
        let started = Instant::now();
        self.loader.update(&mut self.stage.world);
        self.renderer.draw(&mut self.stage.world, &mut self.view)?;
        let spent = started.elapsed();
        self.view.wait()?;
        std::thread::sleep(Duration::from_secs_f32(FRAME_SECONDS).saturating_sub(started.elapsed()));
        Ok(milliseconds(spent))
    }
}
