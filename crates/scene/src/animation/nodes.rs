//! Animates one entity's components.

use std::collections::BTreeMap;

use bevy_ecs::change_detection::{DetectChangesMut, Mut};
use bevy_transform::components::Transform;
use glam::{Quat, Vec3, Vec4};

use super::clip::Track;
use super::curve::Value;
use super::property::{NodeProperty, NodeState};
use crate::MorphWeights;

/// What one layer does to one target.
pub(super) struct TrackSample<'a> {
    pub track: Option<&'a Track>,
    pub time: f32,
    pub weight: f32,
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
        let translation = |track: &Track, time| Some(track.translation.as_ref()?.sample(time, 0));
        let rotation = |track: &Track, time| Some(track.rotation.as_ref()?.sample(time, 0));
        let scale = |track: &Track, time| Some(track.scale.as_ref()?.sample(time, 0));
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
            let posed = blend(current, rest, samples, |track, time| track.morph_weight(index, time));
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
            let posed = blend(current.into(), rest, samples, |track, time| track.property(property, time));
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
    value_at: impl Fn(&Track, f32) -> Option<T>,
) -> T {
    let rest_value = rest.take().unwrap_or(current);
    let mut blended = rest_value;
    for sample in samples {
        let value = sample.track.and_then(|track| value_at(track, sample.time));
        if value.is_some() {
            *rest = Some(rest_value);
        }
        blended = blended.blend(value.unwrap_or(rest_value), sample.weight);
    }
    blended
}
