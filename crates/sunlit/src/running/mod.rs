//! What the game loop and the Bevy plugin do around the game's systems on each frame.

#[cfg(feature = "window")]
mod desktop;
#[cfg(feature = "window")]
mod game_loop;
#[cfg(feature = "window")]
mod input;
#[cfg(feature = "bevy")]
mod plugin;
mod time;

use bevy_ecs::prelude::*;
#[cfg(feature = "window")]
pub use game_loop::{GameLoop, Ui, Window};
#[cfg(feature = "window")]
pub use input::{Button, Input};
#[cfg(feature = "bevy")]
pub use plugin::SunlitPlugin;
pub use time::Time;

use crate::{Camera, DebugLines, Error, Loader, Renderer, View, advance_animations};

/// Nothing paces a loop while its window is hidden.
const HIDDEN_PAUSE: std::time::Duration = std::time::Duration::from_millis(30);

/// Says that the world has been found without a camera.
#[derive(Resource)]
struct LacksCamera;

fn install(world: &mut World, renderer: Renderer) {
    world.insert_resource(renderer);
    world.init_resource::<Time>();
    world.init_resource::<DebugLines>();
    world.init_resource::<Loader>();
}

/// Animations go first, so that the game's systems can override a joint.
fn begin_frame(world: &mut World, real_seconds: f32) {
    let seconds = world.get_resource_or_init::<Time>().advance(real_seconds);
    world.get_resource_or_init::<DebugLines>().clear();
    world.try_resource_scope(|world, mut loader: Mut<'_, Loader>| loader.update(world));
    advance_animations(world, seconds);
}

/// Lends `draw` the renderer and every view, the largest first. With no view, the first camera gets one.
fn with_views<T>(
    world: &mut World,
    draw: impl FnOnce(&mut Renderer, &mut World, Vec<&mut View>) -> Result<T, Error>,
) -> Result<T, Error> {
    if world.query::<&View>().iter(world).next().is_none() {
        match world.query_filtered::<Entity, With<Camera>>().iter(world).min_by_key(|camera| camera.index()) {
            Some(camera) => _ = world.entity_mut(camera).insert(View::realtime()),
            None if world.contains_resource::<LacksCamera>() => {}
            None => {
                tracing::warn!("{}", Error::NoCamera);
                world.insert_resource(LacksCamera);
            }
        }
    }
    let seconds = world.get_resource_or_init::<Time>().elapsed();
    let mut views: Vec<(Entity, View)> = Vec::new();
    for (entity, mut view, has_camera) in world.query::<(Entity, &mut View, Has<Camera>)>().iter_mut(world) {
        view.settings.camera = view.settings.camera.or(has_camera.then_some(entity));
        view.settings.time = seconds;
        views.push((entity, std::mem::take(&mut *view)));
    }
    let area = |view: &View| view.settings.area[2] * view.settings.area[3];
    views.sort_by(|(a, first), (b, second)| area(second).total_cmp(&area(first)).then(a.index().cmp(&b.index())));
    let drawn = world.try_resource_scope(|world, mut renderer: Mut<'_, Renderer>| {
        draw(&mut renderer, world, views.iter_mut().map(|(_, view)| view).collect())
    });
    for (entity, view) in views {
        world.get_mut::<View>(entity).into_iter().zip([view]).for_each(|(mut emptied, view)| *emptied = view);
    }
    drawn.unwrap_or_else(|| Err(Error::InvalidView("the `Renderer` resource has been removed".into())))
}
