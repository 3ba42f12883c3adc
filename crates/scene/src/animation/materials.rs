//! Animates materials. Each player drives copies of its own, so that two copies of a model can differ.

use std::collections::BTreeMap;

use super::clip::{Mixing, Sample};
use super::curve::Value;
use super::property::material_numbers;
use crate::watch::AssetId;
use crate::{Handle, Material};

/// The materials that a player's clips drive now, by the id of the original.
#[derive(Clone, Debug, Default)]
pub(super) struct AnimatedMaterials(BTreeMap<AssetId, AnimatedMaterial>);

#[derive(Clone, Debug)]
struct AnimatedMaterial {
    /// It holds the rest values, and is never written.
    original: Handle<Material>,
    copy: Handle<Material>,
}

/// Wherever the player's targets have the first material, they must now have the second. Holding the first keeps its id.
pub(super) type Swap = (Handle<Material>, Handle<Material>);

impl AnimatedMaterials {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Poses the copies. Returns a swap for each material that a clip has taken over or let go.
    pub fn pose(&mut self, samples: &[Sample<'_>]) -> BTreeMap<AssetId, Swap> {
        let mut swaps = BTreeMap::new();
        for track in samples.iter().flat_map(|sample| sample.clip.material_tracks().values()) {
            let id = AssetId::of(&track.material);
            self.0.entry(id).or_insert_with(|| {
                let copy = Handle::new(Material::clone(&track.material.get()));
                swaps.insert(id, (track.material.clone(), copy.clone()));
                AnimatedMaterial { original: track.material.clone(), copy }
            });
        }
        self.0.retain(|id, AnimatedMaterial { original, copy }| {
            if !samples.iter().any(|sample| sample.clip.material_tracks().contains_key(id)) {
                swaps.insert(AssetId::of(copy), (copy.clone(), original.clone()));
                return false;
            }
            let posed = blend(original, samples);
            if posed != *copy.get() {
                copy.set(posed);
            }
            true
        });
        swaps
    }
}

fn blend(original: &Handle<Material>, samples: &[Sample<'_>]) -> Material {
    let rest = original.get();
    let mut blended = Material::clone(&rest);
    for sample in samples.iter().filter(|sample| sample.mask.is_empty()) {
        let below = Material::clone(if sample.mixing == Mixing::Replaces { &rest } else { &blended });
        let posed_at = |time: f32| {
            let mut posed = below.clone();
            let track = sample.clip.material_tracks().get(&AssetId::of(original));
            for (property, curve) in track.into_iter().flat_map(|track| &track.curves) {
                property.apply(&mut posed, curve.sample(time, 0));
            }
            posed
        };
        let (mut posed, mut start) = (posed_at(sample.time), posed_at(0.0));
        if sample.weight >= 0.5 {
            blended.volume = posed.volume;
        }
        let ends = material_numbers(&mut start).into_iter().zip(material_numbers(&mut posed));
        for (number, (start, target)) in material_numbers(&mut blended).into_iter().zip(ends) {
            *number = match sample.mixing {
                Mixing::Adds if start == target => *number,
                Mixing::Adds => number.plus_difference(*start, *target, sample.weight),
                Mixing::Replaces | Mixing::Covers => number.blend(*target, sample.weight),
            };
        }
    }
    blended
}
