use glam::{Vec3, Vec3A, Vec3Swizzles};

/// A box in SIMD registers, for the builder's inner loops.
#[derive(Clone, Copy, Debug)]
pub(super) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.including(point.into()))
    }

    #[inline]
    pub fn including(self, point: Vec3A) -> Self {
        Self { min: self.min.min(point), max: self.max.max(point) }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    #[inline]
    pub fn center(self) -> Vec3A {
        0.5 * (self.min + self.max)
    }

    /// Half of its surface area, or 0 if it is empty along two axes.
    #[inline]
    pub fn half_area(self) -> f32 {
        let size = (self.max - self.min).max(Vec3A::ZERO);
        size.dot(size.yzx())
    }
}
