use std::f32::consts::TAU;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy_ecs::resource::Resource;
use glam::Vec3;
use sunlit_shaders::layout::DebugLine;

const CIRCLE_SEGMENTS: u16 = 32;
/// How many lines are kept beyond those of the busiest frame.
const MAX_OLD_LINES: usize = 100_000;
/// Bounds the lines of a game that draws no frames.
const MAX_LINES_PER_FRAME: usize = 2_000_000;

/// Lines in world space that every view draws over its picture, hidden by whatever is in front of them.
///
/// Colours are linear, from 0 to 1, whatever the exposure. Lines take no part in light, and do not restart
/// accumulation. They stay until [`clear`](Self::clear), which the game loop and the plugin call before each frame.
///
/// If the game never clears them, the oldest are dropped, with a warning, once there are 100,000 more than any one
/// frame has added. One frame can add two million.
///
/// ```
/// # use sunlit::{DebugLines, prelude::*};
/// # let mut world = World::new();
/// let mut lines = world.get_resource_or_init::<DebugLines>();
/// lines.line(Vec3::ZERO, Vec3::Y, [1.0, 0.0, 0.0]);
/// lines.cuboid(Transform::from_xyz(2.0, 0.5, 0.0), [0.0, 1.0, 0.0]);
/// ```
#[derive(Resource, Debug, Default)]
pub struct DebugLines {
    lines: Vec<DebugLine>,
    /// Whether a view has been drawn since the last line was added.
    was_drawn: AtomicBool,
    added_this_frame: usize,
    max_added_in_a_frame: usize,
    has_warned: bool,
}

impl Clone for DebugLines {
    fn clone(&self) -> Self {
        let was_drawn = AtomicBool::new(self.was_drawn.load(Ordering::Relaxed));
        Self { lines: self.lines.clone(), was_drawn, ..*self }
    }
}

impl DebugLines {
    /// A straight line. One that is not finite is left out.
    pub fn line(&mut self, start: impl Into<Vec3>, end: impl Into<Vec3>, color: impl Into<Vec3>) {
        let line = DebugLine { start: start.into(), end: end.into(), color: color.into() };
        if line.start.is_finite() && line.end.is_finite() && line.color.is_finite() {
            self.push(line);
        }
    }

    /// The edges of a cube with sides of 1, placed and scaled by `transform`.
    pub fn cuboid(&mut self, transform: crate::Transform, color: impl Into<Vec3>) {
        let color = color.into();
        for (along, across, up) in
            [(Vec3::X, Vec3::Y, Vec3::Z), (Vec3::Y, Vec3::Z, Vec3::X), (Vec3::Z, Vec3::X, Vec3::Y)]
        {
            for side in [across + up, across - up, -across + up, -across - up] {
                let start = transform.transform_point(0.5 * (side - along));
                let end = transform.transform_point(0.5 * (side + along));
                self.line(start, end, color);
            }
        }
    }

    /// Three circles around the axes.
    pub fn sphere(&mut self, center: impl Into<Vec3>, radius: f32, color: impl Into<Vec3>) {
        let (center, color): (Vec3, Vec3) = (center.into(), color.into());
        for (across, up) in [(Vec3::X, Vec3::Y), (Vec3::Y, Vec3::Z), (Vec3::Z, Vec3::X)] {
            let point = |step: u16| {
                let (sine, cosine) = (TAU * f32::from(step) / f32::from(CIRCLE_SEGMENTS)).sin_cos();
                center + radius * (cosine * across + sine * up)
            };
            for step in 0..CIRCLE_SEGMENTS {
                self.line(point(step), point(step + 1), color);
            }
        }
    }

    /// Removes every line.
    pub fn clear(&mut self) {
        self.lines.clear();
        self.added_this_frame = 0;
    }

    /// The lines for a view to draw. Those added after this call count towards the next frame.
    pub(crate) fn for_drawing(&self) -> &[DebugLine] {
        self.was_drawn.store(true, Ordering::Relaxed);
        &self.lines
    }

    fn push(&mut self, line: DebugLine) {
        if std::mem::take(self.was_drawn.get_mut()) {
            self.added_this_frame = 0;
        }
        self.lines.push(line);
        self.added_this_frame = MAX_LINES_PER_FRAME.min(self.added_this_frame + 1);
        self.max_added_in_a_frame = self.max_added_in_a_frame.max(self.added_this_frame);
        if self.lines.len() > self.max_added_in_a_frame + MAX_OLD_LINES {
            // Many at once, since the rest have to move.
            self.lines.drain(..MAX_OLD_LINES / 2);
            if !std::mem::replace(&mut self.has_warned, true) {
                tracing::warn!("the oldest debug lines are being dropped: call `DebugLines::clear` on each frame");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(lines: &mut DebugLines, count: usize, frame: u16) {
        for _ in 0..count {
            lines.line(Vec3::ZERO, Vec3::Y, Vec3::splat(frame.into()));
        }
    }

    #[test]
    fn lines_that_are_never_cleared_stay_bounded_and_keep_the_newest() {
        let mut lines = DebugLines::default();
        for frame in 1..=500 {
            add(&mut lines, 1000, frame);
            let drawn = lines.for_drawing();
            assert!(drawn.len() <= 101_000);
            assert_eq!(drawn[drawn.len() - 1000].color.x, f32::from(frame));
        }
        let mut undrawn = DebugLines::default();
        add(&mut undrawn, 3_000_000, 0);
        assert!(undrawn.for_drawing().len() <= 2_100_000);
    }

    #[test]
    fn a_large_drawing_and_a_trail_stay_until_they_are_cleared() {
        let mut lines = DebugLines::default();
        add(&mut lines, 300_000, 0);
        for frame in 1..=100 {
            lines.for_drawing();
            add(&mut lines, 10, frame);
        }
        assert_eq!(lines.for_drawing().len(), 301_000);
        lines.clear();
        assert!(lines.for_drawing().is_empty());
    }
}
