use std::collections::BTreeMap;

use bevy_ecs::entity::Entity;
use glam::{Affine3A, Vec3};
use sunlit_lighting::{Pattern, PlacedLight};
use sunlit_shaders::Features;
use sunlit_vulkan_core::Result;

use super::material_rows::{MaterialRows, TextureRow};
use crate::{Light, LightKind, ProjectedTexture};

/// The entities that have a light.
#[derive(Default)]
pub(super) struct Lamps {
    placed: BTreeMap<Entity, PlacedLight>,
    projected: BTreeMap<Entity, Projected>,
    changes: LampChanges,
    /// They stay set, so that a lamp that comes and goes does not switch kernels.
    features: Features,
}

struct Projected {
    component: ProjectedTexture,
    /// `None` until it has been requested. The light then has this transform.
    row: Option<TextureRow>,
    transform: Affine3A,
}

/// Which kinds of light have changed.
#[derive(Default)]
pub(super) struct LampChanges {
    pub suns: bool,
    pub local: bool,
}

impl Lamps {
    pub fn replace(
        &mut self,
        entity: Entity,
        light: Option<Light>,
        projected: Option<ProjectedTexture>,
        transform: Affine3A,
    ) {
        match projected.filter(|_| light.is_some()) {
            Some(projected) => {
                let old = self.projected.remove(&entity).and_then(|old| old.row);
                let row = old.filter(|row| row.texture == projected.texture);
                self.projected.insert(entity, Projected { component: projected, row, transform });
            }
            None => _ = self.projected.remove(&entity),
        }
        self.place(entity, light, transform);
    }

    /// Has new projected textures uploaded.
    pub fn request_textures(&mut self, rows: &mut MaterialRows<'_>) -> Result<()> {
        let mut linked = Vec::new();
        for (&entity, projected) in self.projected.iter_mut().filter(|(_, projected)| projected.row.is_none()) {
            projected.row = Some(TextureRow::new(rows, &projected.component.texture)?);
            linked.push((entity, projected.transform));
        }
        for (entity, transform) in linked {
            if self.placed[&entity].light.kind == LightKind::Point {
                tracing::warn!("the projected texture of entity {entity} is ignored while its light is a point light");
            }
            self.features |= Features::PROJECTED_TEXTURES;
            self.move_to(entity, transform);
        }
        Ok(())
    }

    fn place(&mut self, entity: Entity, light: Option<Light>, transform: Affine3A) {
        // A light has no extent, so a scale of 0 only loses its direction.
        let direction = transform.transform_vector3(Vec3::NEG_Z).normalize_or(Vec3::NEG_Z);
        let pattern = self.projected.get(&entity).and_then(|projected| {
            let right =
                direction.cross(transform.transform_vector3(Vec3::Y)).normalize_or(direction.any_orthonormal_vector());
            Some(Pattern { material: projected.row.as_ref()?.row, right, tile_size: projected.component.tile_size })
        });
        let new = light.map(|light| PlacedLight {
            pattern: pattern.filter(|_| light.kind != LightKind::Point),
            ..PlacedLight::new(entity.to_bits(), light, transform.translation.into(), direction)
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
                self.features |= Features::LAMPS.when(!is_sun);
            }
        }
    }

    pub fn move_to(&mut self, entity: Entity, transform: Affine3A) {
        if let Some(placed) = self.placed.get(&entity) {
            self.place(entity, Some(placed.light), transform);
        }
    }

    /// What has changed since the last call.
    pub fn take_changes(&mut self) -> LampChanges {
        std::mem::take(&mut self.changes)
    }

    pub fn features(&self) -> Features {
        self.features
    }

    pub fn valid(&self) -> impl Iterator<Item = PlacedLight> {
        self.placed.values().copied().filter(PlacedLight::is_valid)
    }
}
