//! Animates one entity's components.

use std::collections::BTreeMap;

use bevy_ecs::change_detection::{DetectChangesMut, Mut};
use bevy_transform::components::Transform;
use glam::{Affine3A, Quat, Vec3, Vec4};

use super::clip::{Mixing, Track};
use super::curve::Value;
use super::property::{NodeProperty, NodeState};
use crate::MorphWeights;

/// What one clip does to one target.
pub(super) struct TrackSample<'a> {
    pub track: Option<&'a Track>,
    pub time: f32,
    pub weight: f32,
    pub mixing: Mixing,
    /// Takes root motion out of the pose.
    pub correction: Option<Affine3A>,
}

/// What a target's properties held when clips took them over. A property that no clip drives has no rest value.
#[derive(Clone, Debug, Default)]
pub(super) struct RestPose {
    translation: Option<Vec3>,
    rotation: Option<Quat>,
    scale: Option<Vec3>,
    morph_weights: Vec<Option<f32>>,
    properties: BTreeMap<NodeProperty, Option<Vec4>>,
}

impl RestPose {
    pub fn pose_transform(&mut self, mut transform: Mut<'_, Transform>, samples: &[TrackSample<'_>]) {
        let translation = |sample: &TrackSample<'_>| {
            let value = sample.track?.translation.as_ref()?.sample(sample.time, 0);
            Some(sample.correction.map_or(value, |correction| correction.transform_point3(value)))
        };
        let rotation = |sample: &TrackSample<'_>| {
            let value = sample.track?.rotation.as_ref()?.sample(sample.time, 0);
            Some(sample.correction.map_or(value, |correction| correction.to_scale_rotation_translation().1 * value))
        };
        let scale = |sample: &TrackSample<'_>| Some(sample.track?.scale.as_ref()?.sample(sample.time, 0));
        let posed = Transform {
            translation: blend(transform.translation, &mut self.translation, samples, translation),
            rotation: blend(transform.rotation, &mut self.rotation, samples, rotation),
            scale: blend(transform.scale, &mut self.scale, samples, scale),
        };
        transform.set_if_neq(posed);
    }

    pub fn pose_weights(&mut self, mut weights: Mut<'_, MorphWeights>, samples: &[TrackSample<'_>]) {
        let counts = samples.iter().filter_map(|sample| sample.track).map(Track::morph_weight_count);
        self.morph_weights.resize(counts.fold(self.morph_weights.len(), usize::max), None);
        for (index, rest) in self.morph_weights.iter_mut().enumerate() {
            let current = weights.0.get(index).copied().unwrap_or(0.0);
            let posed = blend(current, rest, samples, |sample| sample.track?.morph_weight(index, sample.time));
            if posed.to_bits() != current.to_bits() {
                let length = weights.0.len().max(index + 1);
                weights.0.resize(length, 0.0);
                weights.0[index] = posed;
            }
        }
    }

    pub fn pose_properties(&mut self, state: &mut NodeState, samples: &[TrackSample<'_>]) {
        for &property in samples.iter().filter_map(|sample| sample.track).flat_map(|track| track.properties.keys()) {
            self.properties.entry(property).or_default();
        }
        self.properties.retain(|&property, rest| {
            let Some(numbers) = property.numbers(state) else { return false };
            let mut current = [0.0; 4];
            current[..numbers.len()].copy_from_slice(numbers);
            let posed = blend(current.into(), rest, samples, |sample| sample.track?.property(property, sample.time));
            let is_added_to = samples.iter().any(|sample| sample.mixing == Mixing::Adds);
            let posed = if is_added_to { property.clamp(posed) } else { posed };
            numbers.copy_from_slice(&posed.to_array()[..numbers.len()]);
            rest.is_some()
        });
    }
}

/// One property's value. It takes `current` as the rest value when driving starts, and restores that when it ends.
fn blend<T: Value>(
    current: T,
    rest: &mut Option<T>,
    samples: &[TrackSample<'_>],
    value_at: impl Fn(&TrackSample<'_>) -> Option<T>,
) -> T {
    let rest_value = rest.take().unwrap_or(current);
    let mut blended = rest_value;
    for sample in samples {
        let value = value_at(sample);
        if value.is_some() {
            *rest = Some(rest_value);
        }
        blended = match (sample.mixing, value) {
            (Mixing::Replaces, _) => blended.blend(value.unwrap_or(rest_value), sample.weight),
            (Mixing::Covers, Some(value)) => blended.blend(value, sample.weight),
            (Mixing::Adds, Some(value)) => {
                let start = value_at(&TrackSample { time: 0.0, correction: None, ..*sample });
                blended.plus_difference(start.unwrap_or(value), value, sample.weight)
            }
            (_, None) => blended,
        };
    }
    blended
}
