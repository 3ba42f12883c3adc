use glam::{Affine3A, Vec3};

/// An axis-aligned box.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// assert_eq!(Bounds::around([Vec3::ZERO, Vec3::splat(2.0)]).center(), Vec3::ONE);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: Vec3,
    /// The highest corner.
    pub max: Vec3,
}

impl Bounds {
    /// Holds nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// The smallest box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether it holds no point.
    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        0.5 * self.min + 0.5 * self.max
    }

    /// The radius of the sphere through the corners.
    pub fn radius(self) -> f32 {
        0.5 * (self.max - self.min).length()
    }

    /// The smallest box around this one after `transform` (Arvo 1990).
    pub fn transformed(self, transform: Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = transform.transform_point3(self.center());
        let reach = transform.matrix3.abs() * (0.5 * (self.max - self.min));
        Self { min: center - reach, max: center + reach }
    }
}
