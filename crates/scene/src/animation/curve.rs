//! Values over time, by the formulas of glTF 2.0's appendix C.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use crate::{AssetError, Geometry};

/// How a [`Channel`](crate::Channel) gets from one key to the next.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let blink = Channel::scale(0, Interpolation::Step, [0.0, 0.5], vec![Vec3::ONE, Vec3::splat(1.2)])?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// Holds each value until the next key.
    Step,
    /// At a constant speed. A rotation takes the shorter way.
    Linear,
    /// A Hermite spline. As in glTF, each key has three values: the slope in, the value, and the slope out, per second.
    Cubic,
}

/// What a curve can carry.
pub(super) trait Value: Copy + PartialEq + Add<Output = Self> + Mul<f32, Output = Self> {
    /// Linear interpolation towards a different value.
    fn interpolate(self, other: Self, fraction: f32) -> Self {
        self * (1.0 - fraction) + other * fraction
    }

    /// Moved by this fraction of the way from `start` to `end`.
    fn plus_difference(self, start: Self, end: Self, fraction: f32) -> Self {
        self + (end + start * -1.0) * fraction
    }

    /// The nearest valid value, if there is one.
    fn normalized(self) -> Option<Self> {
        Some(self)
    }

    fn to_vec4(self) -> Vec4;

    /// Exact at both ends and between equal values, so that a held pose is not written again.
    fn blend(self, other: Self, fraction: f32) -> Self {
        match fraction {
            1.0.. => other,
            _ if fraction <= 0.0 || self == other => self,
            _ => self.interpolate(other, fraction),
        }
    }
}

impl Value for f32 {
    fn to_vec4(self) -> Vec4 {
        Vec4::splat(self)
    }
}

impl Value for Vec3 {
    fn to_vec4(self) -> Vec4 {
        self.extend(0.0)
    }
}

impl Value for Vec4 {
    fn to_vec4(self) -> Vec4 {
        self
    }
}

impl Value for Quat {
    fn interpolate(self, other: Self, fraction: f32) -> Self {
        self.slerp(other, fraction).normalize()
    }

    fn plus_difference(self, start: Self, end: Self, fraction: f32) -> Self {
        (self * Self::IDENTITY.blend(start.inverse() * end, fraction)).normalize()
    }

    fn normalized(self) -> Option<Self> {
        Vec4::from(self).try_normalize().map(Self::from_vec4)
    }

    fn to_vec4(self) -> Vec4 {
        self.into()
    }
}

/// Keys that each hold `width` values.
#[derive(Clone, PartialEq)]
pub(super) struct Curve<T> {
    interpolation: Interpolation,
    /// At least one, and in order.
    times: Arc<[f32]>,
    values: Arc<[T]>,
    pub width: usize,
}

impl<T: Value> Curve<T> {
    /// `fallback` replaces a key that cannot be normalised, such as a zero quaternion.
    pub fn new(
        interpolation: Interpolation,
        times: Arc<[f32]>,
        mut values: Vec<T>,
        width: usize,
        fallback: T,
    ) -> Result<Self, AssetError> {
        // Within it, a slope times the length of a span is still finite.
        const LIMIT: f32 = Geometry::MAX_COORDINATE;
        let refuse = |cause: String| Err(AssetError::Invalid(cause));
        let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        if times.is_empty() || width == 0 {
            return refuse("a channel needs at least one key, with at least one value".into());
        }
        let needed = times.len().saturating_mul(per_key).saturating_mul(width);
        if values.len() != needed {
            let (keys, given) = (times.len(), values.len());
            return refuse(format!("{keys} {interpolation:?} keys need {needed} values, but there are {given}"));
        }
        if let Some(key) = times.iter().position(|time| !(-LIMIT..=LIMIT).contains(time)) {
            return refuse(format!("the time of key {key} is {:?}; it must be within ±{LIMIT:e}", times[key]));
        }
        if let Some(key) = times.windows(2).position(|pair| pair[1] < pair[0]) {
            return refuse(format!("the time of key {} is earlier than that of key {key}", key + 1));
        }
        if let Some(index) = values.iter().position(|value| !value.to_vec4().abs().cmple(Vec4::splat(LIMIT)).all()) {
            return refuse(format!("key {} has a value that is not within ±{LIMIT:e}", index / (per_key * width)));
        }
        for value in values.chunks_exact_mut(width).skip(per_key / 2).step_by(per_key).flatten() {
            *value = value.normalized().unwrap_or(fallback);
        }
        Ok(Self { interpolation, times, values: values.into(), width })
    }

    pub fn end(&self) -> f32 {
        self.times[self.times.len() - 1]
    }

    /// One of the `width` values. Before the first key and after the last, it is that key's.
    pub fn sample(&self, time: f32, column: usize) -> T {
        let at = |row: usize| self.values[row * self.width + column];
        let value = |key: usize| at(if self.interpolation == Interpolation::Cubic { 3 * key + 1 } else { key });
        let next = self.times.partition_point(|&key_time| key_time <= time);
        let key = next.saturating_sub(1);
        if next == 0 || next == self.times.len() {
            return value(key);
        }
        let span = self.times[next] - self.times[key];
        let t = (time - self.times[key]) / span;
        match self.interpolation {
            Interpolation::Step => value(key),
            Interpolation::Linear => value(key).blend(value(next), t),
            Interpolation::Cubic => {
                let (from, to, eased) = (value(key), value(next), t * t * (3.0 - 2.0 * t));
                let level = if from == to { from } else { from * (1.0 - eased) + to * eased };
                let bend = (at(3 * key + 2) * (1.0 - t) + at(3 * next) * -t) * (span * t * (1.0 - t));
                (level + bend).normalized().unwrap_or(from)
            }
        }
    }
}
