use std::f32::consts::PI;

use bevy_ecs::entity::Entity;
use bevy_ecs::query::With;
use bevy_ecs::world::World;
use glam::{Mat3A, Mat4, Vec2, Vec3, Vec4};
use sunlit_scene::Bounds;
use sunlit_shaders::layout;

use crate::{Camera, Error, GlobalTransform, Mode, Projection, Settings, View};

/// `FAR_AWAY` in the shaders.
const FAR_AWAY: f32 = 1e30;
/// Default near and far planes. A perspective depth buffer needs a near plane, and an orthographic one a far plane.
const STAND_IN_RANGE: Vec2 = Vec2::new(0.01, 1000.0);

/// The camera that `settings` asks for, as shaders see it.
pub(crate) fn resolve(world: &mut World, settings: &Settings) -> Result<layout::Camera, Error> {
    let entity = settings.camera.or_else(|| default_camera(world)).ok_or(Error::NoCamera)?;
    let (camera, transform) =
        world.get::<Camera>(entity).zip(world.get::<GlobalTransform>(entity)).ok_or(Error::NoCamera)?;
    encode(camera, transform, settings)
        .map_err(|fault| Error::InvalidView(format!("the camera of entity {entity} {fault}")))
}

/// The one with the lowest entity index, of those that do not draw into a texture.
pub(crate) fn default_camera(world: &mut World) -> Option<Entity> {
    let mut cameras = world.query_filtered::<(Entity, Option<&View>), (With<Camera>, With<GlobalTransform>)>();
    let on_screen = cameras.iter(world).filter(|(_, view)| view.is_none_or(|view| view.texture.is_none()));
    on_screen.map(|(entity, _)| entity).min_by_key(|entity| entity.index())
}

fn encode(camera: &Camera, transform: &GlobalTransform, settings: &Settings) -> Result<layout::Camera, &'static str> {
    let half_height = match camera.projection {
        Projection::Perspective { vertical_fov } if vertical_fov > 0.0 && vertical_fov < PI => {
            (0.5 * vertical_fov).tan()
        }
        Projection::Orthographic { height } if height > 0.0 && height.is_finite() => 0.5 * height,
        _ => return Err("needs a field of view between 0 and π, or a height above 0"),
    };
    if !(camera.near >= 0.0 && camera.far > camera.near) {
        return Err("needs 0 ≤ near < far");
    }
    if !((0.0..FAR_AWAY).contains(&camera.aperture) && camera.focus_distance > 0.0) {
        return Err("needs an aperture of 0 or more, and a focus distance above 0");
    }
    let affine = transform.affine();
    let forward = affine.transform_vector3(Vec3::NEG_Z).try_normalize().filter(|_| affine.is_finite());
    let right = forward.and_then(|forward| forward.cross(affine.transform_vector3(Vec3::Y)).try_normalize());
    let (forward, right) = forward.zip(right).ok_or("has a transform that is not finite, or is flat")?;

    let [width, height] = settings.size.map(|side| side as f32);
    // Jittered samples within a pixel already filter textures, so modes that take many use a sharper texture LOD.
    let sharpness = if matches!(settings.mode, Mode::Path | Mode::Realtime) { 0.5 } else { 0.7 };
    Ok(layout::Camera {
        position: affine.translation.into(),
        is_orthographic: matches!(camera.projection, Projection::Orthographic { .. }).into(),
        right,
        near: camera.near,
        up: right.cross(forward),
        far: camera.far.min(FAR_AWAY),
        forward,
        aperture: if matches!(settings.mode, Mode::Path | Mode::Realtime) { camera.aperture } else { 0.0 },
        half_extent: half_height * Vec2::new(width / height, 1.0),
        focus_distance: camera.focus_distance,
        pixel_size: sharpness * 2.0 * half_height / height,
        hidden_layers: !camera.layers.0,
        foreground: camera.foreground.0,
    })
}

/// Right, up and back.
pub(crate) fn axes(camera: &layout::Camera) -> Mat3A {
    Mat3A::from_cols(camera.right.into(), camera.up.into(), (-camera.forward).into())
}

/// The near and far planes of the depth buffer that the game gets.
pub(crate) fn depth_range(camera: &layout::Camera) -> Vec2 {
    match camera.is_orthographic {
        0 if camera.near == 0.0 => Vec2::new(STAND_IN_RANGE.x, camera.far),
        1 if camera.far >= FAR_AWAY => Vec2::new(camera.near, camera.near + STAND_IN_RANGE.y),
        _ => Vec2::new(camera.near, camera.far),
    }
}

/// Its depth agrees with `reversed_depth` in `post/export.comp`.
pub(crate) fn clip_from_world(camera: &layout::Camera) -> Mat4 {
    let along = |axis: Vec3| axis.extend(-axis.dot(camera.position));
    let depth = along(camera.forward);
    let Vec2 { x: near, y: far } = depth_range(camera);
    let (z, w) = match camera.is_orthographic {
        0 => (near * Vec4::W, depth),
        _ => ((far * Vec4::W - depth) / (far - near), Vec4::W),
    };
    Mat4::from_cols(along(camera.right) / camera.half_extent.x, -along(camera.up) / camera.half_extent.y, z, w)
        .transpose()
}

/// Whether `point` is in the field of view.
pub(crate) fn sees(camera: &layout::Camera, point: Vec3) -> bool {
    let clip = clip_from_world(camera) * point.extend(1.0);
    clip.x.abs().max(clip.y.abs()) <= clip.w
        && (camera.near..=camera.far).contains(&(point - camera.position).dot(camera.forward))
}

/// Orthographic depth is linear, so the rasterizer needs its far plane close behind the scene.
pub(crate) fn fit_far_plane(camera: &mut layout::Camera, scene: Bounds) {
    if !scene.is_empty() {
        let reach = (scene.center() - camera.position).dot(camera.forward) + 1.01 * scene.radius();
        camera.far = camera.far.min(reach.max(camera.near + scene.radius()));
    }
}
