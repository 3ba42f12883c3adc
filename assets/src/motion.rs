//! What moves in a demo, as a pure function of time.

use std::f32::consts::TAU;

use sunlit::bevy_ecs;
use sunlit::bevy_ecs::component::Component;
use sunlit::prelude::*;

use crate::demos::{crowd, lake, lights, swarm};

/// Turns an entity about its own Y axis, starting from a rest pose. Its children go with it.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub(crate) struct Motion {
    rest: Transform,
    period: f32,
    /// The widest angle of a swing. Without one, it goes round and round.
    swing: Option<f32>,
}

impl Motion {
    /// One turn every `period` seconds, clockwise if that is negative.
    pub(crate) fn spin(rest: Transform, period: f32) -> (Self, Transform) {
        (Self { rest, period, swing: None }, rest)
    }

    /// Back and forth by `angle` radians, every `period` seconds.
    pub(crate) fn swing(rest: Transform, period: f32, angle: f32) -> (Self, Transform) {
        (Self { rest, period, swing: Some(angle) }, rest)
    }

    fn pose(&self, seconds: f32) -> Transform {
        let phase = TAU * (seconds / self.period).fract();
        let angle = self.swing.map_or(phase, |widest| widest * phase.sin());
        self.rest.with_rotation(self.rest.rotation * Quat::from_rotation_y(angle))
    }
}

/// Poses whatever moves in a demo's world as it is at this time.
pub fn animate(world: &mut World, seconds: f32) {
    for (motion, mut transform) in world.query::<(&Motion, &mut Transform)>().iter_mut(world) {
        let pose = motion.pose(seconds);
        // Any write restarts accumulation, so a paused demo would never converge.
        if *transform != pose {
            *transform = pose;
        }
    }
    swarm::fly(world, seconds);
    lights::drift(world, seconds);
    crowd::dance(world, seconds);
    lake::pass_the_day(world, seconds);
}
