//! A plain winit loop, which stands for whatever the game already has.

use std::error::Error;
use std::sync::Arc;

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

pub type Outcome<T = ()> = Result<T, Box<dyn Error>>;

/// Gives `start` a window, and then calls what it returns with the window's size on every frame.
pub fn run<Frame: FnMut([u32; 2]) -> Outcome>(start: fn(Arc<Window>) -> Outcome<Frame>) -> Outcome {
    let mut application = Application { start, running: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut application)?;
    application.outcome
}

struct Application<Frame> {
    start: fn(Arc<Window>) -> Outcome<Frame>,
    running: Option<(Arc<Window>, Frame)>,
    outcome: Outcome,
}

impl<Frame> Application<Frame> {
    fn stop(&mut self, event_loop: &ActiveEventLoop, outcome: Outcome) {
        // The surface must go while the display is still connected.
        self.running = None;
        self.outcome = outcome;
        event_loop.exit();
    }
}

impl<Frame: FnMut([u32; 2]) -> Outcome> ApplicationHandler for Application<Frame> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let open = || -> Outcome<(Arc<Window>, Frame)> {
            let attributes = Window::default_attributes().with_inner_size(PhysicalSize::new(640, 360));
            let window = Arc::new(event_loop.create_window(attributes)?);
            Ok((window.clone(), (self.start)(window)?))
        };
        match open() {
            Ok(running) => self.running = Some(running),
            Err(error) => self.stop(event_loop, Err(error)),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _window: WindowId, event: WindowEvent) {
        match (event, &mut self.running) {
            (WindowEvent::CloseRequested, _) => self.stop(event_loop, Ok(())),
            (WindowEvent::RedrawRequested, Some((window, frame))) => match frame(window.inner_size().into()) {
                Ok(()) => window.request_redraw(),
                failure => self.stop(event_loop, failure),
            },
            _ => {}
        }
    }
}
