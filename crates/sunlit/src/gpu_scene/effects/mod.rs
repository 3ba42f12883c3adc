//! Fog volumes, decals and particles. None is in the TLAS: shaders find each kind in a BVH of its own.

mod box_bvh;
mod decals;
mod fog;
mod particles;
mod placed;

use bevy_ecs::entity::Entity;
use decals::Decals;
use fog::FogVolumes;
use glam::Affine3A;
use particles::Particles;
pub(crate) use particles::{ParticleView, pipelines as particle_pipelines};
use sunlit_shaders::{Features, layout};
use sunlit_vulkan_core::{Address, Result};

use super::material_rows::MaterialRows;
use crate::changes::EffectComponents;

#[derive(Default)]
pub(super) struct Effects {
    pub fog: FogVolumes,
    pub decals: Decals,
    pub particles: Particles,
}

impl Effects {
    pub fn replace(&mut self, entity: Entity, components: EffectComponents, transform: Affine3A) {
        self.fog.placed.replace(entity, components.fog, transform);
        self.decals.placed.replace(entity, components.decal, transform);
        self.particles.replace(entity, components.emitter, transform);
    }

    pub fn move_to(&mut self, entity: Entity, transform: Affine3A) {
        self.fog.placed.move_to(entity, transform);
        self.decals.placed.move_to(entity, transform);
        self.particles.placed.move_to(entity, transform);
    }

    /// Has the materials and textures that they use uploaded.
    pub fn request_materials(&mut self, rows: &mut MaterialRows<'_>) -> Result<()> {
        self.decals.request_materials(rows)?;
        self.particles.request_textures(rows)
    }

    /// A feature stays once it has been used, so that effects which come and go do not switch kernels.
    pub fn features(&mut self, rows: &mut MaterialRows<'_>) -> Result<Features> {
        let of_fog = Features::FOG_VOLUMES.when(self.fog.placed.has_had_any());
        Ok(of_fog | self.decals.features(rows)? | self.particles.features())
    }

    /// A list that has no buffer yet gets the address `stand_in`, since lavapipe reads the first row of an empty one.
    pub fn constants(&self, stand_in: Address) -> layout::Effects {
        let (fog_volumes, fog_bvh) = self.fog.constants();
        let (decals, decal_bvh) = self.decals.constants();
        let mut effects =
            layout::Effects { fog_volumes, fog_bvh, decals, decal_bvh, particles: self.particles.constants() };
        let layout::ParticleScene { particles, emitters, sprites, puffs, bvhs: [glow, smoke] } = &mut effects.particles;
        let boxed =
            [&mut effects.fog_volumes, &mut effects.fog_bvh.nodes, &mut effects.decals, &mut effects.decal_bvh.nodes];
        let addresses =
            boxed.into_iter().chain([particles, emitters, sprites, puffs, &mut glow.nodes, &mut smoke.nodes]);
        addresses.filter(|address| **address == 0).for_each(|address| *address = stand_in);
        effects
    }
}
