//! Runs a schedule in steps of one length, however long the frames are.

use bevy_ecs::prelude::*;

use super::input::{Edges, Input};
use super::interpolation;
use super::time::Time;

/// The game's time beyond this many steps in one frame is dropped.
const MAX_STEPS: u32 = 256;
/// The fraction of a step that rounding may be short of it.
const SLACK: f64 = 1e-4;

#[derive(Default)]
pub(super) struct FixedStep {
    /// The game's seconds that no step has covered yet.
    owed: f64,
    time: Time,
    /// Those of the frames since the last step.
    edges: Edges,
}

impl FixedStep {
    /// Runs the steps of `seconds` that this frame completes, and returns whether there were any.
    pub fn run(&mut self, world: &mut World, schedule: &mut Schedule, seconds: f32) -> bool {
        let mut frame_time = *world.resource::<Time>();
        let frame_edges = std::mem::take(&mut world.resource_mut::<Input>().edges);
        self.edges.add(&frame_edges);
        let step = f64::from(seconds);
        self.owed += f64::from(frame_time.delta().max(0.0));
        let steps = (self.owed / step + SLACK).floor();
        self.owed -= steps * step;

        let has_run = "it needs nothing but a query";
        world.run_system_cached(interpolation::restore).expect(has_run);
        for _ in 0..MAX_STEPS.min(steps as u32) {
            world.run_system_cached(interpolation::begin_step).expect(has_run);
            self.time.speed = frame_time.speed;
            self.time.add(seconds);
            *world.resource_mut::<Time>() = self.time;
            world.resource_mut::<Input>().edges = std::mem::take(&mut self.edges);
            schedule.run(world);
            frame_time.speed = world.resource::<Time>().speed;
        }
        world.run_system_cached_with(interpolation::show, (self.owed / step).clamp(0.0, 1.0) as f32).expect(has_run);

        *world.resource_mut::<Time>() = frame_time;
        world.resource_mut::<Input>().edges = frame_edges;
        // A press in a pause is not meant for the step that follows it.
        if frame_time.speed == 0.0 {
            self.edges = Edges::default();
        }
        steps > 0.0
    }
}
