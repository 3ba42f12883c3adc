//! The window: its events, and the loop that draws into it.

mod controls;
mod open_window;
mod panel;

use anyhow::{Context, Result, ensure};
use open_window::OpenWindow;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::args::Options;
use crate::device::DeviceChoice;
use crate::stage::Stage;

/// Fails where there is no display.
pub fn connect() -> Result<EventLoop<()>> {
    EventLoop::new().context("cannot open a window; `sunlit render` needs none")
}

pub fn run(event_loop: EventLoop<()>, device: &DeviceChoice, stage: Stage, options: Options) -> Result<()> {
    ensure!(options.aov.len() <= 1, "a window shows one AOV at a time");
    let mut application = Application { device, waiting: Some((stage, options)), window: None, outcome: Ok(()) };
    event_loop.run_app(&mut application)?;
    application.outcome
}

struct Application<'a> {
    device: &'a DeviceChoice,
    waiting: Option<(Stage, Options)>,
    window: Option<OpenWindow>,
    outcome: Result<()>,
}

impl Application<'_> {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        // The swapchain must go while the display is still connected.
        self.window = None;
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((stage, options)) = self.waiting.take() else { return };
        match OpenWindow::open(event_loop, self.device, stage, options) {
            Ok(window) => self.window = Some(window),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        let Some(window) = &mut self.window else { return };
        match window.handle(event) {
            Ok(true) => {}
            Ok(false) => self.stop(event_loop, Ok(())),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }
}
