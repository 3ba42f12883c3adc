//! The window: its events, and the loop that draws into it.

mod controls;
mod panel;
mod showing;

use std::path::PathBuf;

use anyhow::{Context, Result};
use showing::Showing;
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

pub fn run(display: EventLoop<()>, device: &DeviceChoice, stage: Stage, options: Options) -> Result<()> {
    let mut application = Application { device, waiting: Some((stage, options)), showing: None, outcome: Ok(()) };
    display.run_app(&mut application)?;
    application.outcome
}

/// A PNG file in the current folder that is not there yet.
pub fn unused_path(stem: &str) -> PathBuf {
    let candidate =
        |number: u32| PathBuf::from(if number == 1 { format!("{stem}.png") } else { format!("{stem}-{number}.png") });
    (1..).map(candidate).find(|path| !path.exists()).unwrap_or_default()
}

struct Application<'a> {
    device: &'a DeviceChoice,
    waiting: Option<(Stage, Options)>,
    showing: Option<Showing>,
    outcome: Result<()>,
}

impl Application<'_> {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Result<()>) {
        // The swapchain must go while the display is still connected.
        (self.showing, self.outcome) = (None, outcome);
        event_loop.exit();
    }
}

impl ApplicationHandler for Application<'_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some((stage, options)) = self.waiting.take() else { return };
        match Showing::open(event_loop, self.device, stage, options) {
            Ok(showing) => self.showing = Some(showing),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        match self.showing.as_mut().map(|showing| showing.handle(event)) {
            Some(Ok(true)) | None => {}
            Some(outcome) => self.stop(event_loop, outcome.map(drop)),
        }
    }
}
