//! Times the frames of a world that changes.

use std::time::{Duration, Instant};

use anyhow::Result;
use sunlit::prelude::*;
use sunlit::{PassTime, SceneStats};

use super::Bench;
use crate::stage::Stage;

pub const FRAME_SECONDS: f32 = 1.0 / 60.0;
/// Enough for compaction to finish, and for tables to stop growing.
const WARM_UP_FRAMES: u32 = 8;
const FRAMES_PER_ROUND: u32 = 4;

/// What one frame cost.
pub struct Cost {
    pub scene: SceneStats,
    passes: Vec<PassTime>,
}

impl Cost {
    pub fn of_passes(&self, names: &[&str]) -> f64 {
        self.passes.iter().filter(|pass| names.contains(&pass.name)).fold(0.0, |sum, pass| sum + pass.milliseconds)
    }

    pub fn of_all_passes(&self) -> f64 {
        self.passes.iter().map(|pass| pass.milliseconds).sum()
    }
}

pub fn milliseconds(time: Duration) -> f64 {
    1e3 * time.as_secs_f64()
}

/// Draws frames one at a time. Before each, `change` gets the stage and the frame's number.
pub fn time(
    bench: &Bench<'_>,
    stage: &mut Stage,
    renderer: &mut Renderer,
    mut change: impl FnMut(&mut Stage, u32),
) -> Result<Vec<Cost>> {
    let mut view = stage.view();
    let mut number = 0;
    view.settings.samples_per_frame = 1;
    let mut frame = || -> Result<Cost> {
        number += 1;
        change(stage, number);
        view.settings.time = number as f32 * FRAME_SECONDS;
        renderer.draw(&mut stage.world, &mut view)?;
        view.wait()?;
        stage.world.clear_trackers();
        let mut passes = view.pass_times().to_vec();
        for mut monitor in stage.world.query::<&mut View>().iter_mut(&mut stage.world) {
            monitor.wait()?;
            passes.extend(monitor.pass_times());
        }
        Ok(Cost { scene: renderer.scene_stats(), passes })
    };
    for _ in 0..WARM_UP_FRAMES {
        frame()?;
    }
    let warm = Instant::now() + super::WARM_UP / 4;
    while Instant::now() < warm {
        frame()?;
    }
    (0..bench.rounds * FRAMES_PER_ROUND).map(|_| frame()).collect()
}

/// Moves what a demo moves by itself.
pub fn animate(stage: &mut Stage, frame: u32) {
    sunlit_assets::animate(&mut stage.world, frame as f32 * FRAME_SECONDS);
}
