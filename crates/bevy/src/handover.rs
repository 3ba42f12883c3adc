//! Keeps Bevy from drawing what Sunlit does.

use std::any::TypeId;

use bevy::camera::visibility::{CascadesVisibleEntities, CubemapVisibleEntities, VisibleEntities, VisibleMeshEntities};
use bevy::light::VolumetricFog;
use bevy::pbr::AtmosphereSettings;
use bevy::prelude::*;

use crate::camera::Cameras;
use crate::scene::meshes::MeshRoles;

/// The entities stay visible in every other way, so picking and other cameras still find them.
pub fn hide_meshes(cameras: Res<Cameras>, roles: Res<MeshRoles>, mut views: Query<&mut VisibleEntities>) {
    for camera in &cameras.drawn {
        if let Ok(mut visible) = views.get_mut(camera.entity) {
            visible.get_mut(TypeId::of::<Mesh3d>()).retain(|&entity| !roles.is_drawn_by_sunlit(entity));
        }
    }
}

/// Leaves Bevy's shadow maps empty in a frame in which nothing reads them.
pub fn skip_shadow_maps(
    cameras: Res<Cameras>,
    roles: Res<MeshRoles>,
    views: Query<(Entity, &Camera, &VisibleEntities, Has<VolumetricFog>, Has<AtmosphereSettings>), With<Camera3d>>,
    mut of_suns: Query<&mut CascadesVisibleEntities>,
    mut of_points: Query<&mut CubemapVisibleEntities>,
    mut of_spots: Query<&mut VisibleMeshEntities, With<SpotLight>>,
) {
    let reads_shadow_maps = views.iter().any(|(entity, camera, visible, has_fog, has_atmosphere)| {
        let is_sunlit = cameras.drawn.iter().any(|drawn| drawn.entity == entity);
        camera.is_active && (!is_sunlit || has_fog || has_atmosphere || !visible.is_empty(TypeId::of::<Mesh3d>()))
    });
    if reads_shadow_maps || roles.has_gpu_culled() {
        return;
    }
    for mut cascades in &mut of_suns {
        cascades.entities.values_mut().flatten().for_each(|casters| casters.entities.clear());
    }
    for mut faces in &mut of_points {
        faces.iter_mut().for_each(|casters| casters.entities.clear());
    }
    of_spots.iter_mut().for_each(|mut casters| casters.entities.clear());
}
