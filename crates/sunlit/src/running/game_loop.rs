use std::path::{Path, PathBuf};
use std::time::Duration;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::message::{MessageRegistry, message_update_condition, message_update_system};
use bevy_ecs::prelude::*;

use super::fixed_step::FixedStep;
use super::input::Input;
use super::steps::{begin_frame, install, with_views};
use crate::screen::Screen;
use crate::{Error, Gpu, GpuOptions, Renderer, Time, files};

const MIN_FIXED_STEP: f32 = 1e-4;
const CPU_WINDOW: [u32; 2] = [640, 360];
const GPU_WINDOW: [u32; 2] = [1280, 720];

/// A window, a clock and input around a world and its systems: all that a prototype needs to run.
///
/// It draws every [`View`](crate::View) component, and with none gives the first camera one. Its resources are
/// [`Time`](crate::Time), [`Input`], [`Window`], [`Ui`], [`DebugLines`](crate::DebugLines), [`Loader`](crate::Loader)
/// and the [`Renderer`]. On each frame it loads assets, plays animations, runs any fixed steps and then the
/// schedule, and draws.
/// Messages that are registered with Bevy's `MessageRegistry` last for two frames, as they do in a Bevy app.
///
/// ```no_run
/// # use sunlit::prelude::*;
/// let mut game = GameLoop::new("Ball")?;
/// game.world.spawn((Sphere::new(1.0), Transform::from_xyz(0.0, 0.0, -5.0)));
/// game.world.spawn(Camera::default());
/// game.schedule.add_systems(|input: Res<Input>, mut window: ResMut<Window>| window.closes = input.is_held(Key::Escape));
/// game.run()?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[non_exhaustive]
pub struct GameLoop {
    /// What is drawn.
    pub world: World,
    /// The game's systems.
    pub schedule: Schedule,
    /// Systems that run once for each `fixed_step` of the game's time, such as physics. See [`Interpolated`](crate::Interpolated).
    pub fixed_schedule: Schedule,
    /// In seconds, 0.0001 at least. A sixtieth by default.
    pub fixed_step: f32,
    pub(super) screen: Screen,
    /// Whether the game has left the choice of the device to it.
    pub(super) chooses_gpu: bool,
    fixed: FixedStep,
    /// Whether fixed systems have yet to see the last frame's messages.
    keeps_messages: bool,
    /// When the last frame began.
    last_frame_tick: Tick,
}

/// The [`GameLoop`]'s window. A change takes effect after the frame.
///
/// ```
/// # use sunlit::prelude::*;
/// fn toggle_fullscreen(input: Res<Input>, mut window: ResMut<Window>) {
///     window.fullscreen ^= input.was_pressed(Key::F11);
/// }
/// ```
#[derive(Resource, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Window {
    /// In its title bar.
    pub title: String,
    /// In pixels. It follows the player's resizing. 1280×720 at first, or 640×360 on a CPU device.
    pub size: [u32; 2],
    /// Whether frames wait for the display. True at first.
    pub vsync: bool,
    /// Whether it covers its monitor, with no border.
    pub fullscreen: bool,
    /// Whether the cursor is hidden and kept inside. Steer by [`Input::motion`] then.
    pub grabs_cursor: bool,
    /// Ends the loop.
    pub closes: bool,
    /// Saves this frame there, with the user interface, as PNG or JPEG. It is `None` again once a frame has been shown.
    pub screenshot: Option<PathBuf>,
}

impl Window {
    /// Saves this frame in the current folder, as `screenshot.png` or the first numbered name that is free.
    pub fn take_screenshot(&mut self) -> &Path {
        self.screenshot.insert(files::unused_png_path("screenshot"))
    }
}

/// The egui context that the [`GameLoop`] paints over its window.
///
/// ```
/// # use sunlit::{egui, prelude::*};
/// fn show_clock(ui: Res<Ui>, time: Res<Time>) {
///     egui::Window::new("Clock").show(&ui, |ui| ui.label(format!("{:.1} s", time.elapsed())));
/// }
/// ```
#[derive(Resource, Clone, Default)]
pub struct Ui(egui::Context);

impl std::ops::Deref for Ui {
    type Target = egui::Context;

    fn deref(&self) -> &egui::Context {
        &self.0
    }
}

impl GameLoop {
    /// Opens the best device, and later moves to another if that one cannot present to the window.
    ///
    /// Unless the game has set up `tracing`, warnings go to the standard error from now on.
    pub fn new(title: impl Into<String>) -> Result<Self, Error> {
        let _ = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN).with_writer(std::io::stderr).try_init();
        Ok(Self { chooses_gpu: true, ..Self::on(&Gpu::new(&GpuOptions::default())?, title)? })
    }

    /// On this device.
    pub fn on(gpu: &Gpu, title: impl Into<String>) -> Result<Self, Error> {
        let mut world = World::new();
        let size = if gpu.info().is_cpu { CPU_WINDOW } else { GPU_WINDOW };
        install(&mut world, Renderer::new(gpu)?);
        let title = title.into();
        world.insert_resource(Window {
            title,
            size,
            vsync: true,
            fullscreen: false,
            grabs_cursor: false,
            closes: false,
            screenshot: None,
        });
        world.init_resource::<Input>();
        world.init_resource::<Ui>();
        let last_frame_tick = world.increment_change_tick();
        Ok(Self {
            world,
            schedule: Schedule::default(),
            fixed_schedule: Schedule::default(),
            fixed_step: 1.0 / 60.0,
            screen: Screen::default(),
            chooses_gpu: false,
            fixed: FixedStep::default(),
            keeps_messages: false,
            last_frame_tick,
        })
    }

    /// Runs one frame of this many `seconds` with no window, for a test or a replay.
    ///
    /// Nothing in it depends on timing: it waits for assets, and draws at the full render scale that each view allows.
    pub fn step(&mut self, seconds: f32) -> Result<(), Error> {
        self.world.try_resource_scope(|world, mut loader: Mut<'_, crate::Loader>| loader.wait(world));
        let [width, height] = self.world.resource::<Window>().size.map(|side| side as f32);
        let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(width, height)));
        let (ui, output) =
            self.update(seconds, egui::RawInput { screen_rect, predicted_dt: seconds, ..Default::default() });
        self.screen.overlay.set(&ui, output);
        let size = self.world.resource::<Window>().size;
        with_views(&mut self.world, |renderer, world, mut views| {
            let frame_times: Vec<Option<Duration>> =
                views.iter_mut().map(|view| view.settings.target_frame_time.take()).collect();
            let borrowed = views.iter_mut().map(|view| &mut **view);
            let composed = self
                .screen
                .compose((renderer, world), borrowed, (size, false), |recorder, _| recorder.submit().map(drop));
            for (view, frame_time) in views.into_iter().zip(frame_times) {
                view.settings.target_frame_time = frame_time;
            }
            composed
        })?;
        self.world.resource_mut::<Window>().screenshot.take().map_or(Ok(()), |path| self.save_screenshot(path))
    }

    /// Writes what the last [`step`](Self::step) drew, with the user interface, as PNG or JPEG.
    pub fn save_screenshot(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.screen.save(path.as_ref())
    }

    /// All of a frame but its drawing. Returns the output of the user interface.
    pub(super) fn update(&mut self, seconds: f32, events: egui::RawInput) -> (egui::Context, egui::FullOutput) {
        self.world.clear_trackers();
        self.expire_messages();
        let ui = self.world.resource::<Ui>().0.clone();
        let is_cursor_free = !self.world.resource::<Window>().grabs_cursor;
        let mut input = self.world.resource_mut::<Input>();
        for event in &events.events {
            input.handle_pointer(event, &ui, is_cursor_free);
        }
        ui.begin_pass(events);
        begin_frame(&mut self.world, seconds);
        if self.fixed_schedule.systems_len() > 0 {
            let has_stepped = self.fixed.run(
                &mut self.world,
                &mut self.fixed_schedule,
                self.fixed_step.clamp(0.0, f32::MAX).max(MIN_FIXED_STEP),
            );
            self.keeps_messages = !has_stepped && self.world.resource::<Time>().speed > 0.0;
        }
        self.schedule.run(&mut self.world);
        #[cfg(feature = "hot-reload")]
        if let Some(error) = self.world.get_resource::<Renderer>().and_then(Renderer::shader_error) {
            egui::Window::new("Shader error").show(&ui, |ui| ui.monospace(error));
        }
        self.world.resource_mut::<Input>().end_frame();
        let output = ui.end_pass();
        (ui, output)
    }

    fn expire_messages(&mut self) {
        let Some(registry) = self.world.get_resource_change_ticks::<MessageRegistry>() else { return };
        // The game may run Bevy's system itself. A second update would drop messages before every reader had run.
        let is_updated_by_game = registry.is_changed(self.last_frame_tick, self.world.change_tick());
        if !is_updated_by_game
            && !self.keeps_messages
            && matches!(self.world.run_system_cached(message_update_condition), Ok(true))
        {
            self.world.run_system_cached(message_update_system).expect("it needs nothing but the world");
        }
        self.last_frame_tick = self.world.increment_change_tick();
    }
}
