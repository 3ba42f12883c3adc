use std::f32::consts::PI;

use glam::Vec3;

/// The directions within an angle of an axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cone {
    /// A unit vector.
    pub axis: Vec3,
    /// From 0 to π.
    pub angle: f32,
}

impl Cone {
    /// Every direction.
    pub const SPHERE: Self = Self { axis: Vec3::Y, angle: PI };

    /// The smallest cone around both.
    pub(crate) fn union(self, other: Self) -> Self {
        let (wide, narrow) = if self.angle >= other.angle { (self, other) } else { (other, self) };
        if wide.angle >= PI || wide.axis == narrow.axis {
            return wide;
        }
        let across = narrow.axis.reject_from_normalized(wide.axis);
        let between = across.length().atan2(wide.axis.dot(narrow.axis));
        let angle = 0.5 * (wide.angle + between + narrow.angle);
        match across.try_normalize() {
            _ if angle <= wide.angle => wide,
            Some(across) if angle < PI && between < PI - 1e-3 => {
                let (sine, cosine) = (angle - wide.angle).sin_cos();
                Self { axis: (cosine * wide.axis + sine * across).normalize(), angle }
            }
            _ => Self::SPHERE,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_union_holds_both_cones() {
        let cone = |index: u32| Cone {
            axis: glam::Quat::from_rotation_y(index as f32) * glam::Quat::from_rotation_x(1.7 * index as f32) * Vec3::Y,
            angle: 0.3 * (index % 7) as f32,
        };
        let opposite = Cone { axis: -cone(0).axis, ..cone(0) };
        for (first, second) in (0..400).map(|pair| (cone(pair % 20), cone(pair / 20))).chain([(cone(0), opposite)]) {
            let union = first.union(second);
            for part in [first, second] {
                let reach = union.axis.angle_between(part.axis) + part.angle;
                assert!(union.angle >= PI || reach <= union.angle + 2e-3, "{union:?} misses {part:?}");
            }
        }
    }
}
