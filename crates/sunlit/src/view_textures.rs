//! Views that draw into a texture. Every frame draws those of the world, before the views that it was given.

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use sunlit_shaders::layout::Camera;

use crate::gpu_scene::GpuScene;
use crate::hierarchy::is_hidden;
use crate::{Error, Texture, View};

/// What the texture shows until its view has been drawn. Light sampling takes it for the picture's brightness. Its
/// alpha is neither solid nor clear, so that no opacity map decides for the picture.
const PLACEHOLDER: [u8; 4] = [96, 96, 96, 128];
/// For one still picture, such a view gets up to this many samples.
const MAX_BORROWED_SAMPLES: u32 = 32;
/// Whether a view sees its own texture is checked once in this many frames.
const FRAMES_A_CHECK: u64 = 64;

/// Takes them out of the world, since a frame borrows all of it. They follow the time of the frame's `first` view.
pub(crate) fn take(world: &mut World, first: &View) -> Vec<(Entity, View, u32)> {
    let mut taken = Vec::new();
    let mut query = world.query::<(Entity, &mut View, Option<&crate::Camera>)>();
    // One whose camera is gone keeps its last picture.
    let can_draw = |view: &View| {
        view.texture.is_some() && view.settings.camera.is_none_or(|camera| world.get::<crate::Camera>(camera).is_some())
    };
    let with_texture = query.iter(world).filter(|(_, view, _)| can_draw(view)).map(|(entity, ..)| entity);
    let shown: Vec<Entity> = with_texture.filter(|&entity| !is_hidden(world, entity)).collect();
    for entity in shown {
        let Ok((_, mut view, camera)) = query.get_mut(world, entity) else { continue };
        // The stand-in keeps the entity's camera from becoming a default one.
        let stand_in = View { texture: view.texture.clone(), ..View::default() };
        let mut view = std::mem::replace(&mut *view, stand_in);
        let own_samples = view.settings.samples_per_frame;
        view.settings.samples_per_frame = own_samples.max(first.settings.samples_per_frame.min(MAX_BORROWED_SAMPLES));
        view.settings.camera = view.settings.camera.or(camera.map(|_| entity));
        view.set_time(first.time());
        taken.push((entity, view, own_samples));
    }
    taken.sort_by_key(|(entity, ..)| entity.index());
    taken
}

pub(crate) fn put_back(world: &mut World, taken: Vec<(Entity, View, u32)>) {
    for (entity, mut view, own_samples) in taken {
        view.settings.samples_per_frame = own_samples;
        if let Some(mut component) = world.get_mut::<View>(entity) {
            *component = view;
        }
    }
}

/// Gives the view's texture the view's size.
pub(crate) fn fit_texture(view: &View) -> Result<(), Error> {
    let [width, height] = view.settings.size;
    if let Some(texture) = view.texture.as_ref().filter(|texture| texture.get().size() != view.settings.size) {
        texture.set(Texture::from_fn(width, height, |_, _| PLACEHOLDER)?.named(texture.get().name()));
    }
    Ok(())
}

pub(crate) fn warn_if_it_sees_itself(view: &mut View, scene: &GpuScene, camera: &Camera) {
    let Some(texture) = view.texture.as_ref().filter(|_| !view.has_seen_itself) else { return };
    if view.texture_frames.is_multiple_of(FRAMES_A_CHECK) && scene.has_in_view(texture, camera) {
        view.has_seen_itself = true;
        tracing::warn!(
            "a view has its own texture in sight, where it sees its last frame. Leave that entity out of the camera's `layers`"
        );
    }
    view.texture_frames += 1;
}

/// It grows to its view's size when that is drawn.
pub(crate) fn placeholder() -> Texture {
    Texture::from_fn(1, 1, |_, _| PLACEHOLDER).expect("one texel is a valid size").named("a view's picture")
}
