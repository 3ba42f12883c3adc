//! Runs a [`GameLoop`] in a winit window.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec2;
use raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{CursorGrabMode, Fullscreen, WindowId};

use super::game_loop::{GameLoop, Ui, Window};
use super::input::Input;
use super::steps::{HIDDEN_PAUSE, with_views};
use crate::{Error, Gpu, GpuError, GpuOptions, Renderer, Surface, files};

/// Enough for `realtime` to settle.
const FRAMES_WITHOUT_DISPLAY: usize = 16;
/// A window that is given no redraw for this long after a frame counts as hidden.
const REDRAW_PATIENCE: Duration = Duration::from_millis(100);

impl GameLoop {
    /// Opens the window, and runs until it closes. Call it once, on the main thread.
    ///
    /// With no display, it runs a few frames, writes a PNG named after the program, and prints its path.
    pub fn run(self) -> Result<(), Error> {
        let event_loop = match EventLoop::new() {
            Ok(event_loop) => event_loop,
            Err(error) => {
                tracing::debug!("no window can be opened: {error}");
                return self.run_without_display();
            }
        };
        let mut application = Application { game: self, open: None, outcome: Ok(()) };
        event_loop.run_app(&mut application).map_err(|error| Error::Window(error.to_string()))?;
        application.outcome
    }

    fn run_without_display(mut self) -> Result<(), Error> {
        for _ in 0..FRAMES_WITHOUT_DISPLAY {
            self.step(1.0 / 60.0)?;
        }
        let program = std::env::current_exe().unwrap_or_default();
        let path = files::unused_png_path(&program.file_stem().unwrap_or("game".as_ref()).to_string_lossy());
        self.save_screenshot(&path)?;
        println!("{}", path.display());
        Ok(())
    }
}

struct Application {
    game: GameLoop,
    open: Option<OpenWindow>,
    outcome: Result<(), Error>,
}

struct OpenWindow {
    events: egui_winit::State,
    surface: Surface<Arc<winit::window::Window>>,
    /// The settings that the real window has.
    applied: Window,
    last_frame: Instant,
    /// When the game goes on without a redraw.
    next_tick: Instant,
    /// An X server sends each raw motion twice during a grab: to the grab, and to the listener on the root window.
    repeats_motion: bool,
    /// The motion whose repeat is still to come.
    awaited_repeat: Option<DVec2>,
    #[cfg(feature = "gamepad")]
    gamepads: Option<super::gamepad_driver::GamepadDriver>,
}

impl Application {
    fn frame(&mut self, event_loop: &ActiveEventLoop, is_redraw: bool) {
        let Some(open) = &mut self.open else { return };
        match open.frame(&mut self.game, is_redraw) {
            Ok(()) if !open.applied.closes => {
                open.next_tick = Instant::now() + if is_redraw { REDRAW_PATIENCE } else { HIDDEN_PAUSE };
                open.surface.window().request_redraw();
            }
            outcome => self.stop(event_loop, outcome),
        }
    }

    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        // The swapchain must go while the display is still connected.
        self.open = None;
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.is_none() {
            match OpenWindow::new(event_loop, &mut self.game) {
                Ok(open) => self.open = Some(open),
                Err(error) => self.stop(event_loop, Err(error)),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        let Some(open) = &mut self.open else { return };
        let _ = open.events.on_window_event(open.surface.window(), &event);
        match event {
            WindowEvent::CloseRequested => self.stop(event_loop, Ok(())),
            // A synthetic press is of a key that was already down when the window got the focus.
            WindowEvent::KeyboardInput { event, is_synthetic, .. } if !(is_synthetic && event.state.is_pressed()) => {
                self.game.world.resource_mut::<Input>().handle_key(&event, open.events.egui_ctx());
            }
            WindowEvent::Focused(has_focus) => {
                // A window without focus cannot grab, and does not hear of keys that are released elsewhere.
                open.grab_cursor(has_focus && open.applied.grabs_cursor);
                if !has_focus {
                    self.game.world.resource_mut::<Input>().release_keys();
                }
            }
            WindowEvent::RedrawRequested => self.frame(event_loop, true),
            _ => {}
        }
    }

    /// Wayland sends a hidden window no redraws, and the game must not stop for that.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.open.as_ref().is_some_and(|open| Instant::now() >= open.next_tick) {
            self.frame(event_loop, false);
        }
        if let Some(open) = &self.open {
            event_loop.set_control_flow(ControlFlow::WaitUntil(open.next_tick));
        }
    }

    fn device_event(&mut self, _event_loop: &ActiveEventLoop, _device: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event
            && let Some(open) = &mut self.open
            && !open.is_repeat(delta.into())
        {
            self.game.world.resource_mut::<Input>().motion += DVec2::from(delta).as_vec2();
        }
    }
}

impl OpenWindow {
    fn new(event_loop: &ActiveEventLoop, game: &mut GameLoop) -> Result<Self, Error> {
        let applied = Window { fullscreen: false, grabs_cursor: false, ..game.world.resource::<Window>().clone() };
        let attributes = winit::window::Window::default_attributes().with_title(&applied.title);
        let window = event_loop.create_window(attributes.with_inner_size(PhysicalSize::<u32>::from(applied.size)));
        let window = Arc::new(window.map_err(|error| Error::Window(error.to_string()))?);
        let ui = egui::Context::clone(game.world.resource::<Ui>());
        let events = egui_winit::State::new(ui, egui::ViewportId::ROOT, &window, None, None, None);
        window.request_redraw();
        let mut renderer = game.world.resource_mut::<Renderer>();
        let mut surface = match Surface::new(renderer.gpu(), window.clone(), applied.size) {
            // The device was chosen before there was a window, and the display may hang on another.
            Err(Error::Gpu(GpuError::Unsupported(_))) if game.chooses_gpu => {
                let (gpu, surface) = Gpu::with_window(&GpuOptions::default(), window, applied.size)?;
                renderer.move_to(&gpu)?;
                surface
            }
            other => other?,
        };
        surface.set_pre_present(|window| window.pre_present_notify());
        surface.screen = std::mem::take(&mut game.screen);
        Ok(Self {
            events,
            surface,
            applied,
            last_frame: Instant::now(),
            next_tick: Instant::now() + REDRAW_PATIENCE,
            repeats_motion: false,
            awaited_repeat: None,
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepad_driver::GamepadDriver::new(&mut game.world.resource_mut::<Input>()),
        })
    }

    fn frame(&mut self, game: &mut GameLoop, is_redraw: bool) -> Result<(), Error> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.applied.size = self.surface.window().inner_size().into();
        game.world.resource_mut::<Window>().size = self.applied.size;
        self.surface.resize(if is_redraw { self.applied.size } else { [0, 0] });

        #[cfg(feature = "gamepad")]
        if let Some(gamepads) = &mut self.gamepads {
            gamepads.poll(&mut game.world.resource_mut::<Input>());
        }
        let (ui, mut output) = game.update(seconds, self.events.take_egui_input(self.surface.window()));
        self.apply(game.world.resource::<Window>());
        let mut for_platform = std::mem::take(&mut output.platform_output);
        if self.applied.grabs_cursor {
            for_platform.cursor_icon = egui::CursorIcon::None;
        }
        self.events.handle_platform_output(self.surface.window(), for_platform);
        self.surface.set_overlay(&ui, output);
        let is_shown =
            with_views(&mut game.world, |renderer, world, views| renderer.present(world, views, &mut self.surface))?;
        if !is_shown && is_redraw {
            std::thread::sleep(HIDDEN_PAUSE);
        } else if is_shown
            && let Some(path) = game.world.resource_mut::<Window>().screenshot.take()
            && let Err(error) = self.surface.screen.save(&path)
        {
            // A full disk is no reason to end the game.
            tracing::error!("{error}");
        }
        Ok(())
    }

    fn apply(&mut self, wanted: &Window) {
        self.surface.set_vsync(wanted.vsync);
        let old = std::mem::replace(&mut self.applied, wanted.clone());
        let window = self.surface.window();
        if wanted.title != old.title {
            window.set_title(&wanted.title);
        }
        if wanted.size != old.size {
            let _ = window.request_inner_size(PhysicalSize::<u32>::from(wanted.size.map(|side| side.max(1))));
        }
        if wanted.fullscreen != old.fullscreen {
            window.set_fullscreen(wanted.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if wanted.grabs_cursor != old.grabs_cursor {
            self.grab_cursor(wanted.grabs_cursor);
        }
    }

    fn grab_cursor(&mut self, grabs: bool) {
        let window = self.surface.window();
        let outcome = if grabs {
            // X11 cannot lock it, and macOS cannot confine it.
            window.set_cursor_grab(CursorGrabMode::Locked).or_else(|_| window.set_cursor_grab(CursorGrabMode::Confined))
        } else {
            window.set_cursor_grab(CursorGrabMode::None)
        };
        if let Err(error) = &outcome {
            tracing::warn!("the cursor cannot be grabbed: {error}");
        }
        let handle = window.window_handle().map(RawWindowHandle::from);
        let is_x11 = matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)));
        self.repeats_motion = grabs && outcome.is_ok() && is_x11;
    }

    fn is_repeat(&mut self, motion: DVec2) -> bool {
        if self.awaited_repeat.take() == Some(motion) {
            return true;
        }
        if self.repeats_motion {
            self.awaited_repeat = Some(motion);
        }
        false
    }
}
