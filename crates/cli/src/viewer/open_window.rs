use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use crossbeam::channel::{Receiver, bounded};
use sunlit::egui::{self, Key, ViewportId};
use sunlit::prelude::*;
use sunlit::{Settings, Surface};
use sunlit_assets::DEMOS;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::controls;
use super::panel::Panel;
use crate::args::Options;
use crate::device::DeviceChoice;
use crate::signals;
use crate::stage::Stage;

const CPU_WINDOW: [u32; 2] = [640, 360];
const FRAME_TIME: Duration = Duration::from_micros(16_667);
const CPU_FRAME_TIME: Duration = Duration::from_millis(500);
/// Nothing paces the loop while the window is hidden.
const HIDDEN_PAUSE: Duration = Duration::from_millis(30);

/// An open window, with all that it shows.
pub struct OpenWindow {
    stage: Stage,
    options: Options,
    view: View,
    renderer: Renderer,
    surface: Surface<Arc<Window>>,
    panel: Panel,
    input: egui_winit::State,
    loading: Option<Receiver<Result<Stage>>>,
    last_frame: Instant,
    window: Arc<Window>,
}

impl OpenWindow {
    pub fn open(
        event_loop: &ActiveEventLoop,
        device: &DeviceChoice,
        mut stage: Stage,
        options: Options,
    ) -> Result<Self> {
        let seconds = options.time.unwrap_or(0.0);
        play_and_watch(&mut stage, seconds);
        let has_gpu = Gpu::list()?.iter().any(|device| device.unusable.is_none() && !device.is_cpu);
        let size: Size = match options.size {
            Some(size) => PhysicalSize::<u32>::from(size).into(),
            None if has_gpu => LogicalSize::<u32>::from(stage.settings.size).into(),
            None => PhysicalSize::<u32>::from(CPU_WINDOW).into(),
        };
        let window = Arc::new(
            event_loop.create_window(Window::default_attributes().with_title(title(&stage)).with_inner_size(size))?,
        );
        let (gpu, mut surface) = Gpu::with_window(&device.options, window.clone(), window.inner_size().into())?;
        surface.set_pre_present(|window| window.pre_present_notify());
        let mut renderer = Renderer::new(&gpu)?;
        let tracer = stage.tracer(&gpu, &options);
        renderer.set_tracer(tracer)?;
        #[cfg(feature = "hot-reload")]
        if let Err(error) = renderer.watch_shaders(&sunlit::HotReload::default()) {
            tracing::warn!("shaders will not be reloaded: {error}");
        }

        let mut view = stage.view();
        view.settings.most_samples = options.spp.unwrap_or(view.settings.most_samples);
        apply_device_defaults(&mut view.settings, &stage, &options, gpu.info().is_cpu);
        let input = egui_winit::State::new(egui::Context::default(), ViewportId::ROOT, &window, None, None, None);
        let panel = Panel::new(tracer);
        window.request_redraw();
        Ok(Self {
            stage,
            options,
            view,
            renderer,
            surface,
            panel,
            input,
            loading: None,
            last_frame: Instant::now(),
            window,
        })
    }

    /// Returns false when the window should close.
    pub fn handle(&mut self, event: WindowEvent) -> Result<bool> {
        let _ = self.input.on_window_event(&self.window, &event);
        match event {
            WindowEvent::CloseRequested => return Ok(false),
            WindowEvent::DroppedFile(path) => self.load(path),
            WindowEvent::RedrawRequested => return self.frame(),
            _ => {}
        }
        Ok(true)
    }

    /// The scene in view keeps drawing meanwhile, and stays if the file is bad.
    fn load(&mut self, path: PathBuf) {
        // What was chosen from one file means nothing in another.
        let mut options = Options {
            eye: None,
            target: None,
            camera: None,
            variant: None,
            animation: None,
            time: None,
            ..self.options.clone()
        };
        options.loading.scene = None;
        let (sender, receiver) = bounded(1);
        self.panel.message = format!("Loading {}", path.display());
        self.loading = Some(receiver);
        std::thread::spawn(move || _ = sender.send(Stage::from_file(&path, &options)));
    }

    fn take_loaded(&mut self) {
        match self.loading.as_ref().and_then(|loading| loading.try_recv().ok()) {
            Some(Ok(mut stage)) => {
                play_and_watch(&mut stage, 0.0);
                self.window.set_title(&title(&stage));
                self.view.settings.camera = stage.settings.camera;
                self.view.settings.exposure = stage.settings.exposure;
                self.view.reset();
                self.stage = stage;
                self.panel.playing = true;
                self.panel.message.clear();
            }
            Some(Err(error)) => self.panel.message = format!("{error:#}"),
            None => {}
        }
    }

    fn frame(&mut self) -> Result<bool> {
        let elapsed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed().as_secs_f32();
        self.take_loaded();
        self.stage.reload(&self.options)?;
        let context = self.input.egui_ctx().clone();
        let mut wants_screenshot = false;
        let mut wants_to_close = false;
        let mut output = context.run_ui(self.input.take_egui_input(&self.window), |ui| {
            self.panel.show(ui.ctx(), &self.renderer, &mut self.view, &mut self.stage, elapsed);
            controls::steer(ui, &mut self.stage, elapsed.min(0.25));
            if !ui.ctx().egui_wants_keyboard_input() {
                wants_screenshot = ui.input(|input| input.key_pressed(Key::P));
                wants_to_close = ui.input(|input| input.key_pressed(Key::Escape));
            }
        });
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));
        self.renderer.set_tracer(self.panel.tracer)?;
        let step = if self.panel.playing { elapsed } else { 0.0 };
        self.view.set_time(self.view.time() + f64::from(step));
        if self.stage.demo.is_none() {
            sunlit::advance_animations(&mut self.stage.world, step);
        } else if self.panel.playing {
            sunlit_assets::animate(&mut self.stage.world, self.view.settings.time);
        }
        if wants_screenshot {
            self.panel.message = self.screenshot().unwrap_or_else(|error| format!("{error:#}"));
        }

        self.surface.set_overlay(&context, output);
        self.surface.resize(self.window.inner_size().into());
        if !self.renderer.present(&mut self.stage.world, [&mut self.view], &mut self.surface)? {
            std::thread::sleep(HIDDEN_PAUSE);
        }
        self.stage.world.clear_trackers();
        self.window.request_redraw();
        Ok(!wants_to_close)
    }

    fn screenshot(&mut self) -> Result<String> {
        let path = sunlit::files::unused_png_path("sunlit-screenshot");
        let picture = self.renderer.read(&mut self.view)?;
        signals::defer(|| picture.save(&path))?;
        println!("{}", path.display());
        Ok(format!("Saved {}", path.display()))
    }
}

/// Fills in what the options leave open. A GPU shows files and the showcase in `realtime`.
fn apply_device_defaults(settings: &mut Settings, stage: &Stage, options: &Options, is_cpu: bool) {
    let has_own_mode = options.mode.is_some() || stage.demo.is_some_and(|demo| demo.name != DEMOS[0].name);
    if !is_cpu && !has_own_mode {
        settings.mode = Mode::Realtime;
    }
    if is_cpu || settings.mode == Mode::Realtime {
        settings.samples_per_frame = 1;
    }
    if options.render_scale.is_none() {
        settings.target_frame_time.get_or_insert(if is_cpu { CPU_FRAME_TIME } else { FRAME_TIME });
    }
}

/// In a window, a file's animation loops, and the file reloads when it is saved.
fn play_and_watch(stage: &mut Stage, seconds: f32) {
    if let Some(player) = stage.player() {
        player.looping = true;
        if player.current().is_none() {
            player.play(0).expect("a model has a player only if it has clips");
        }
        player.seek(seconds);
    }
    if let Some(file) = &mut stage.file
        && let Err(error) = file.loader.watch_files()
    {
        tracing::warn!("the scene will not be reloaded: {error}");
    }
}

fn title(stage: &Stage) -> String {
    format!("Sunlit: {}", stage.name)
}
