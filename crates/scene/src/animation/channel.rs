use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::curve::{Curve, Interpolation};
use crate::AssetError;

/// The keys of one property of one entity. Clones share them.
///
/// Times are in seconds. Making one fails if it has no keys, if the times go backwards, if the number of values does
/// not suit them, or if a number is not within ±10¹².
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let open =
///     Channel::rotation(0, Interpolation::Linear, [0.0, 0.8], vec![Quat::IDENTITY, Quat::from_rotation_y(1.6)])?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Channel {
    /// Whom it moves: an index into the player's [`targets`](crate::AnimationPlayer::targets), which for a
    /// [`Model`](crate::Model) are its nodes.
    pub target: usize,
    pub(super) keys: Keys,
}

#[derive(Clone, PartialEq)]
pub(super) enum Keys {
    Translation(Curve<Vec3>),
    Rotation(Curve<Quat>),
    Scale(Curve<Vec3>),
    MorphWeights(Curve<f32>),
}

impl Channel {
    /// Drives the translation of the target's `Transform`.
    pub fn translation(
        target: usize,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: Vec<Vec3>,
    ) -> Result<Self, AssetError> {
        Ok(Self { target, keys: Keys::Translation(Curve::new(interpolation, times.into(), values, 1, Vec3::ZERO)?) })
    }

    /// Drives the rotation of the target's `Transform`. The keys are normalised, and a zero one becomes the identity.
    pub fn rotation(
        target: usize,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: Vec<Quat>,
    ) -> Result<Self, AssetError> {
        Ok(Self { target, keys: Keys::Rotation(Curve::new(interpolation, times.into(), values, 1, Quat::IDENTITY)?) })
    }

    /// Drives the scale of the target's `Transform`.
    pub fn scale(
        target: usize,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: Vec<Vec3>,
    ) -> Result<Self, AssetError> {
        Ok(Self { target, keys: Keys::Scale(Curve::new(interpolation, times.into(), values, 1, Vec3::ONE)?) })
    }

    /// Drives the target's [`MorphWeights`](crate::MorphWeights), which it must have. Each value is `count` weights.
    pub fn morph_weights(
        target: usize,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        count: usize,
        weights: Vec<f32>,
    ) -> Result<Self, AssetError> {
        Ok(Self { target, keys: Keys::MorphWeights(Curve::new(interpolation, times.into(), weights, count, 0.0)?) })
    }

    pub(super) fn end(&self) -> f32 {
        match &self.keys {
            Keys::Translation(curve) | Keys::Scale(curve) => curve.end(),
            Keys::Rotation(curve) => curve.end(),
            Keys::MorphWeights(curve) => curve.end(),
        }
    }
}

impl fmt::Debug for Channel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let property = match self.keys {
            Keys::Translation(_) => "translation",
            Keys::Rotation(_) => "rotation",
            Keys::Scale(_) => "scale",
            Keys::MorphWeights(_) => "morph weights",
        };
        write!(formatter, "Channel({property} of target {}, until {} s)", self.target, self.end())
    }
}
