use std::f32::consts::TAU;

use bevy_ecs::resource::Resource;
use glam::{Affine3A, BVec3, Vec3};
use sunlit_shaders::layout::DebugLine;

const CIRCLE_SEGMENTS: u16 = 32;

/// Lines in world space that every view draws over its picture, hidden by whatever is in front of them.
///
/// Colours are linear, from 0 to 1, whatever the exposure. Lines take no part in light, and do not restart
/// accumulation. They stay until [`clear`](Self::clear), which the game loop and the plugin call before each frame.
///
/// ```
/// # use sunlit::{DebugLines, prelude::*};
/// # let mut world = World::new();
/// let mut lines = world.get_resource_or_init::<DebugLines>();
/// lines.line(Vec3::ZERO, Vec3::Y, [1.0, 0.0, 0.0]);
/// lines.cuboid(Transform::from_xyz(2.0, 0.5, 0.0), [0.0, 1.0, 0.0]);
/// ```
#[derive(Resource, Clone, Debug, Default)]
pub struct DebugLines(pub(crate) Vec<DebugLine>);

impl DebugLines {
    /// A straight line. One that is not finite is left out.
    pub fn line(&mut self, start: impl Into<Vec3>, end: impl Into<Vec3>, color: impl Into<Vec3>) {
        let line = DebugLine { start: start.into(), end: end.into(), color: color.into() };
        if line.start.is_finite() && line.end.is_finite() && line.color.is_finite() {
            self.0.push(line);
        }
    }

    /// The edges of a cube with sides of 1, placed and scaled by `transform`.
    pub fn cuboid(&mut self, transform: crate::Transform, color: impl Into<Vec3>) {
        let (placed, color): (Affine3A, Vec3) = (transform.compute_affine(), color.into());
        let corner =
            |bits: u8| placed.transform_point3(Vec3::from(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0))) - 0.5);
        for (bits, axis) in (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, axis))) {
            if bits & axis == 0 {
                self.line(corner(bits), corner(bits | axis), color);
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
            (0..CIRCLE_SEGMENTS).for_each(|step| self.line(point(step), point(step + 1), color));
        }
    }

    /// Removes every line.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
