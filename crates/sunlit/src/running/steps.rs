//! What the game loop and the Bevy plugin do around the game's systems on each frame.

use std::time::Duration;

use bevy_ecs::prelude::*;

use super::time::Time;
use crate::{Camera, DebugLines, Error, Loader, Renderer, View, advance_animations, camera};

/// Nothing paces a loop while its window is hidden.
pub(super) const HIDDEN_PAUSE: Duration = Duration::from_millis(30);

/// Marks a world whose lack of a camera has been warned of.
#[derive(Resource)]
struct LacksCamera;

pub(super) fn install(world: &mut World, renderer: Renderer) {
    world.insert_resource(renderer);
    world.init_resource::<Time>();
    world.init_resource::<DebugLines>();
    world.init_resource::<Loader>();
}

/// Animations go first, so that the game's systems can override a joint.
pub(super) fn begin_frame(world: &mut World, real_seconds: f32) {
    let seconds = world.get_resource_or_init::<Time>().advance(real_seconds);
    world.get_resource_or_init::<DebugLines>().clear();
    world.try_resource_scope(|world, mut loader: Mut<'_, Loader>| loader.update(world));
    advance_animations(world, seconds);
}

/// Calls `draw` with the renderer and every view that has no texture, the largest first.
pub(super) fn with_views<T>(
    world: &mut World,
    draw: impl FnOnce(&mut Renderer, &mut World, Vec<&mut View>) -> Result<T, Error>,
) -> Result<T, Error> {
    if world.query::<&View>().iter(world).all(|view| view.texture.is_some()) {
        add_default_view(world);
    }
    // The views leave the world for the call, since `draw` borrows all of it.
    let mut views = take_views(world);
    let drawn = world.try_resource_scope(|world, mut renderer: Mut<'_, Renderer>| {
        draw(&mut renderer, world, views.iter_mut().map(|(_, view)| view).collect())
    });
    for (entity, view) in views {
        if let Some(mut component) = world.get_mut::<View>(entity) {
            *component = view;
        }
    }
    drawn.unwrap_or_else(|| Err(Error::InvalidView("the `Renderer` resource has been removed".into())))
}

/// Gives the first camera a view.
fn add_default_view(world: &mut World) {
    if let Some(camera) = camera::default_camera(world) {
        world.entity_mut(camera).insert(View::realtime());
    } else if !world.contains_resource::<LacksCamera>() {
        tracing::warn!("{}", Error::NoCamera);
        world.insert_resource(LacksCamera);
    }
}

fn take_views(world: &mut World) -> Vec<(Entity, View)> {
    let seconds = world.get_resource_or_init::<Time>().elapsed;
    let mut views = Vec::new();
    for (entity, mut view, has_camera) in world.query::<(Entity, &mut View, Has<Camera>)>().iter_mut(world) {
        if view.texture.is_some() {
            continue;
        }
        if has_camera && view.settings.camera.is_none() {
            view.settings.camera = Some(entity);
        }
        view.set_time(seconds);
        views.push((entity, std::mem::take(&mut *view)));
    }
    let area = |view: &View| view.settings.area[2] * view.settings.area[3];
    views.sort_by_key(|(entity, _)| entity.index());
    views.sort_by(|(_, first), (_, second)| area(second).total_cmp(&area(first)));
    views
}
