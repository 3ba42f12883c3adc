use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use bevy_app::{App, AppExit, First, Last, Plugin};
use bevy_ecs::prelude::*;

use super::steps::{HIDDEN_PAUSE, begin_frame, install, with_views};
use crate::{Error, Renderer, Surface};

type Setup = Box<dyn FnOnce(&mut App) + Send>;

/// Draws every [`View`](crate::View) component in a Bevy app's `Last` schedule. With none, the first camera gets one.
///
/// It adds the resources [`Renderer`], [`Time`](crate::Time), [`Loader`](crate::Loader) and
/// [`DebugLines`](crate::DebugLines), and in `First` it loads assets and plays animations. If a frame fails, it logs
/// why and asks the app to exit.
///
/// ```no_run
/// # use sunlit::{SunlitPlugin, bevy_app::App, prelude::*};
/// let renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
/// let mut app = App::new();
/// app.add_plugins(SunlitPlugin::new(renderer));
/// app.world_mut().spawn((Camera::default(), View::new([640, 360])));
/// app.update();
/// # Ok::<(), sunlit::Error>(())
/// ```
pub struct SunlitPlugin(Mutex<Option<Setup>>);

impl SunlitPlugin {
    /// Draws with no window, for the game to read back.
    pub fn new(renderer: Renderer) -> Self {
        Self::drawing_with(
            renderer,
            |_| {},
            |world| with_views(world, |renderer, world, views| renderer.draw_views(world, views)),
        )
    }

    /// Presents to a window. The surface becomes a resource, for the game to [`resize`](Surface::resize).
    pub fn with_surface<W: Send + Sync + 'static>(renderer: Renderer, surface: Surface<W>) -> Self {
        Self::drawing_with(
            renderer,
            |world| world.insert_resource(surface),
            |world| {
                let shown = world.try_resource_scope(|world, mut surface: Mut<'_, Surface<W>>| {
                    with_views(world, |renderer, world, views| renderer.present(world, views, &mut surface))
                });
                if !shown.unwrap_or(Ok(false))? {
                    std::thread::sleep(HIDDEN_PAUSE);
                }
                Ok(())
            },
        )
    }

    fn drawing_with(
        renderer: Renderer,
        prepare: impl FnOnce(&mut World) + Send + 'static,
        draw: fn(&mut World) -> Result<(), Error>,
    ) -> Self {
        Self(Mutex::new(Some(Box::new(move |app: &mut App| {
            install(app.world_mut(), renderer);
            prepare(app.world_mut());
            app.add_systems(First, |world: &mut World, mut last_frame: Local<'_, Option<Instant>>| {
                let elapsed = last_frame.replace(Instant::now()).map(|last_frame| last_frame.elapsed());
                begin_frame(world, elapsed.unwrap_or_default().as_secs_f32());
            });
            app.add_systems(Last, move |world: &mut World| {
                if let Err(error) = draw(world) {
                    tracing::error!("{error}");
                    world.write_message(AppExit::error());
                }
            });
        }))))
    }
}

impl Plugin for SunlitPlugin {
    fn build(&self, app: &mut App) {
        if let Some(setup) = self.0.lock().unwrap_or_else(PoisonError::into_inner).take() {
            setup(app);
        }
    }
}
