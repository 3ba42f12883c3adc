//! Gives Bevy's entities the components that Sunlit draws, and keeps them up to date. Both share `GlobalTransform`.

mod deformation;
pub mod effects;
pub mod environment;
mod lights;
pub mod meshes;

use bevy::camera::visibility::{NoCpuCulling, RenderLayers, VisibilityRange};
use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::entity_disabling::Disabled;
use bevy::ecs::schedule::ScheduleConfigs;
use bevy::ecs::system::ScheduleSystem;
use bevy::light::NotShadowCaster;
use bevy::mesh::morph::MeshMorphWeights;
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

use crate::camera::Cameras;

/// What must be looked at again, though change detection does not show it.
#[derive(Resource, Default)]
pub struct Stale {
    /// Until then, nothing is noted.
    pub is_followed: bool,
    pub entities: EntityHashSet,
    pub is_all: bool,
    /// Whether what waits for an asset should try again.
    pub has_new_assets: bool,
}

type Watched = (
    (Mesh3d, MeshMaterial3d<StandardMaterial>, RenderLayers, NotShadowCaster, NoCpuCulling, VisibilityRange),
    (SkinnedMesh, MeshMorphWeights, PointLight, SpotLight, DirectionalLight, RectLight),
    (effects::SunlitDecal, effects::ParticleImage, Disabled),
);

pub fn install(app: &mut App) {
    app.init_resource::<Stale>().init_resource::<meshes::MeshRoles>().init_resource::<environment::Sky>();
    app.add_observer(|removal: On<Remove<Watched>>, stale: Option<ResMut<Stale>>| {
        if let Some(mut stale) = stale.filter(|stale| stale.is_followed) {
            stale.entities.insert(removal.entity);
        }
    });
    // So that they are hidden along with their parents.
    app.register_required_components::<sunlit::FogVolume, Visibility>();
    app.register_required_components::<sunlit::ParticleEmitter, Visibility>();
}

pub fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let follow =
        (deformation::follow_skins, deformation::follow_morphs, effects::follow, effects::hide, environment::follow);
    (note_layers, lights::follow, meshes::follow_ranges, meshes::follow, follow, finish).chain_ignore_deferred()
}

fn note_layers(cameras: Res<Cameras>, mut stale: ResMut<Stale>, mut last: Local<Option<RenderLayers>>) {
    if last.as_ref() != Some(&cameras.layers) {
        *last = Some(cameras.layers.clone());
        stale.is_all = true;
    }
}

fn finish(mut stale: ResMut<Stale>) {
    *stale = Stale { is_followed: true, ..default() };
}

/// The layers from 31 on share one bit.
pub fn layers_of(layers: Option<&RenderLayers>) -> sunlit::Layers {
    layers.unwrap_or_default().iter().fold(sunlit::Layers::NONE, |all, layer| all.with(layer.min(31) as u32))
}

/// Makes `new` the entity's component. Sunlit does work for each change, so an equal value is left alone.
fn put<T: Component + PartialEq>(commands: &mut Commands, entity: Entity, old: Option<&T>, new: Option<T>) {
    if old != new.as_ref() {
        match new {
            Some(new) => commands.entity(entity).try_insert(new),
            None => commands.entity(entity).try_remove::<T>(),
        };
    }
}
