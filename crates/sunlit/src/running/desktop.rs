//! Runs a [`GameLoop`] in a winit window.

use std::sync::Arc;
use std::time::Instant;

use glam::DVec2;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{CursorGrabMode, Fullscreen, WindowId};

use super::{GameLoop, HIDDEN_PAUSE, Input, Ui, Window, with_views};
use crate::{Error, Renderer, Surface};

pub(super) fn run(display: EventLoop<()>, game: GameLoop) -> Result<(), Error> {
    let mut application = Application { game, open: None, outcome: Ok(()) };
    display.run_app(&mut application).map_err(|error| Error::Window(error.to_string()))?;
    application.outcome
}

struct Application {
    game: GameLoop,
    open: Option<OpenWindow>,
    outcome: Result<(), Error>,
}

struct OpenWindow {
    events: egui_winit::State,
    surface: Surface<Arc<winit::window::Window>>,
    /// What the real window has been told.
    applied: Window,
    last_frame: Instant,
}

impl Application {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<(), Error>) {
        // The swapchain must go while the display is still connected.
        (self.open, self.outcome) = (None, outcome);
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
            // A window without focus cannot grab, and may lose its grab.
            WindowEvent::Focused(has_focus) => open.grab_cursor(has_focus && open.applied.grabs_cursor),
            WindowEvent::RedrawRequested => match open.frame(&mut self.game) {
                Ok(()) if !open.applied.closes => open.surface.window().request_redraw(),
                outcome => self.stop(event_loop, outcome),
            },
            _ => {}
        }
    }

    fn device_event(&mut self, _event_loop: &ActiveEventLoop, _device: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event {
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
        let mut surface = Surface::new(game.world.resource::<Renderer>().gpu(), window, applied.size)?;
        surface.screen = std::mem::take(&mut game.screen);
        Ok(Self { events, surface, applied, last_frame: Instant::now() })
    }

    fn frame(&mut self, game: &mut GameLoop) -> Result<(), Error> {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.applied.size = self.surface.window().inner_size().into();
        game.world.resource_mut::<Window>().size = self.applied.size;
        self.surface.resize(self.applied.size);

        let (ui, mut output) = game.update(seconds, self.events.take_egui_input(self.surface.window()));
        self.apply(game.world.resource::<Window>());
        let mut for_platform = std::mem::take(&mut output.platform_output);
        if self.applied.grabs_cursor {
            for_platform.cursor_icon = egui::CursorIcon::None;
        }
        self.events.handle_platform_output(self.surface.window(), for_platform);
        self.surface.set_overlay(&ui, output);
        if !with_views(&mut game.world, |renderer, world, views| renderer.present(world, views, &mut self.surface))? {
            std::thread::sleep(HIDDEN_PAUSE);
        }
        Ok(())
    }

    fn apply(&mut self, wanted: &Window) {
        self.surface.set_vsync(wanted.vsync);
        let (old, window) = (std::mem::replace(&mut self.applied, wanted.clone()), self.surface.window());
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

    fn grab_cursor(&self, grabs: bool) {
        // X11 cannot lock it, and macOS cannot confine it.
        let modes = if grabs { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
        let grab = |mode: CursorGrabMode| self.surface.window().set_cursor_grab(mode);
        if let Err(error) = grab(modes[0]).or_else(|_| grab(modes[1])) {
            tracing::warn!("the cursor cannot be grabbed: {error}");
        }
    }
}
