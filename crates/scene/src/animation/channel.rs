use std::fmt;
use std::sync::Arc;

use glam::{Quat, Vec3, Vec4};

use super::curve::{Curve, Interpolation};
use super::property::{MaterialProperty, NodeProperty, PropertyKeys};
use crate::{AssetError, Handle, Material};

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
    /// What it moves: an index into the player's [`targets`](crate::AnimationPlayer::targets), which for a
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
    Node(NodeProperty, Curve<Vec4>),
    Material(Handle<Material>, MaterialProperty, Curve<Vec4>),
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

    /// Drives the target's visibility, light, camera, or one of its morph weights.
    #[doc(hidden)]
    pub fn node_property(target: usize, property: NodeProperty, keys: PropertyKeys) -> Self {
        Self { target, keys: Keys::Node(property, keys.0) }
    }

    /// Drives a material, on whichever of the player's targets have it.
    #[doc(hidden)]
    pub fn material_property(material: Handle<Material>, property: MaterialProperty, keys: PropertyKeys) -> Self {
        Self { target: 0, keys: Keys::Material(material, property, keys.0) }
    }

    pub(super) fn end(&self) -> f32 {
        match &self.keys {
            Keys::Translation(curve) | Keys::Scale(curve) => curve.end(),
            Keys::Rotation(curve) => curve.end(),
            Keys::MorphWeights(curve) => curve.end(),
            Keys::Node(_, curve) | Keys::Material(_, _, curve) => curve.end(),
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
            Keys::Node(..) => "a property",
            Keys::Material(..) => "a material",
        };
        write!(formatter, "Channel({property} of target {}, until {} s)", self.target, self.end())
    }
}
