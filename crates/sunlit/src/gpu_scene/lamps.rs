use std::collections::BTreeMap;

use bevy_ecs::entity::Entity;
use glam::{Affine3A, Vec3};
use sunlit_lighting::PlacedLight;
use sunlit_shaders::Features;

use crate::{Light, LightKind};

/// The entities that have a light.
#[derive(Default)]
pub(super) struct Lamps {
    placed: BTreeMap<Entity, PlacedLight>,
    changes: LampChanges,
    /// It stays set, so that a lamp that comes and goes does not switch kernels.
    has_had_local: bool,
}

/// Which kinds of light have changed.
#[derive(Default)]
pub(super) struct LampChanges {
    pub suns: bool,
    pub local: bool,
}

impl Lamps {
    pub fn replace(&mut self, entity: Entity, light: Option<Light>, transform: Affine3A) {
        // A light has no extent, so a scale of 0 only loses its direction.
        let direction = transform.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let new = light.map(|light| PlacedLight {
            id: entity.to_bits(),
            light,
            position: transform.translation.into(),
            direction,
        });
        let old = match new {
            Some(new) => self.placed.insert(entity, new),
            None => self.placed.remove(&entity),
        };
        if new.is_some_and(|new| !new.is_valid()) && old.is_none_or(|old| old.is_valid()) {
            tracing::warn!(
                "the light of entity {entity} is off while a value of it, or of its transform, is negative or not finite"
            );
        }
        let [old, new] = [old, new].map(|light| light.filter(PlacedLight::is_valid));
        if old != new {
            for placed in old.iter().chain(&new) {
                let is_sun = placed.light.kind == LightKind::Directional;
                self.changes.suns |= is_sun;
                self.changes.local |= !is_sun;
                self.has_had_local |= !is_sun;
            }
        }
    }

    pub fn move_to(&mut self, entity: Entity, transform: Affine3A) {
        if let Some(placed) = self.placed.get(&entity) {
            self.replace(entity, Some(placed.light), transform);
        }
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> LampChanges {
        std::mem::take(&mut self.changes)
    }

    pub fn features(&self) -> Features {
        Features::LAMPS.when(self.has_had_local)
    }

    pub fn valid(&self) -> impl Iterator<Item = PlacedLight> {
        self.placed.values().copied().filter(PlacedLight::is_valid)
    }
}
