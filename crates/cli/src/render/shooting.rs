//! Draws the frames of a job, each as if it were the only one.

use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use sunlit::prelude::*;
use sunlit::{Aov, Exposure, Picture};

use super::job::Job;
use crate::args::Options;
use crate::signals;
use crate::stage::Stage;

/// How often the progress bar should move.
const PROGRESS_INTERVAL: Duration = Duration::from_millis(150);
const CPU_SIZE: [u32; 2] = [480, 270];
const CPU_TIME: Duration = Duration::from_secs(35);
/// For the AOVs beside another layer, which have only edges to smooth.
const MAX_LAYER_SAMPLES: u32 = 64;

pub struct Shooting<'a> {
    pub stage: Stage,
    pub renderer: Renderer,
    /// One for each of the job's AOVs.
    pub views: Vec<View>,
    pub progress: ProgressBar,
    pub wanted_samples: u32,
    /// Those that the last frame got.
    pub samples: u32,
    pub exposure: f32,
    pub first_frame: Option<Duration>,
    pub last_read: Instant,
    pub gpu_milliseconds: f64,
    pub rejected_samples: u64,
    options: &'a Options,
    job: &'a Job,
    frames: u32,
    deadline: Option<Instant>,
}

impl<'a> Shooting<'a> {
    pub fn new(gpu: &Gpu, mut stage: Stage, options: &'a Options, job: &'a Job, frames: u32) -> Result<Self> {
        let mut renderer = Renderer::new(gpu)?;
        renderer.set_tracer(stage.tracer(gpu, options))?;
        let is_limited = job.scales_to_device && gpu.info().is_cpu;
        if is_limited {
            stage.settings.size = options.size.unwrap_or(CPU_SIZE);
        }
        if job.denoiser.is_some() {
            stage.settings.mode = Mode::Path;
        }
        let for_realtime = [
            options.render_scale.is_some(),
            options.quality.is_some(),
            options.frame_time.is_some(),
            options.debug_view.is_some(),
        ];
        if for_realtime.contains(&true) && stage.settings.mode != Mode::Realtime {
            tracing::warn!("--render-scale, --quality, --frame-time and --debug-view need --mode=realtime");
        }
        stage.settings.transparent = job.film.transparent;
        let wanted_samples = options.spp.unwrap_or(match stage.settings.mode {
            Mode::Path => 256,
            Mode::Realtime => 32,
            _ => 16,
        });
        let view_of = |&aov: &Aov| {
            let mut view = stage.view();
            view.settings.aov = aov;
            view
        };
        let count = if job.is_sequence { "frame {msg}" } else { "{pos}/{len} samples" };
        let style = ProgressStyle::with_template(&format!("{{bar:40}} {count}, {{eta}} left"))?;
        let progress = ProgressBar::new(u64::from(frames) * u64::from(wanted_samples)).with_style(style);
        Ok(Self {
            views: job.aovs.iter().map(view_of).collect(),
            deadline: (is_limited && options.spp.is_none() && !job.is_sequence).then(|| Instant::now() + CPU_TIME),
            exposure: if let Exposure::Manual(exposure) = stage.settings.exposure { exposure } else { 1.0 },
            stage,
            renderer,
            progress,
            wanted_samples,
            samples: wanted_samples,
            first_frame: None,
            last_read: Instant::now(),
            gpu_milliseconds: 0.0,
            rejected_samples: 0,
            options,
            job,
            frames,
        })
    }

    /// The view that the samples are counted in.
    pub fn main_view(&self) -> &View {
        &self.views[self.views.len() - 1]
    }

    pub fn needs_metering(&self) -> bool {
        self.job.is_tone_mapped() && matches!(self.main_view().settings.exposure, Exposure::Auto(_))
    }

    /// One picture for each AOV.
    pub fn shoot(&mut self, frame: u32) -> Result<Vec<Picture>> {
        self.progress.set_message(format!("{}/{}", frame + 1, self.frames));
        self.views.iter_mut().for_each(View::reset);
        if self.job.aovs.contains(&Aov::Motion) {
            self.go_to(f64::from(frame) - 1.0)?;
            // Motion sorts first.
            self.renderer.draw(&mut self.stage.world, &mut self.views[0])?;
        }
        self.go_to(frame.into())?;
        let layers: Vec<Picture> = (0..self.views.len()).map(|layer| self.draw(layer, frame)).collect::<Result<_>>()?;
        self.last_read = Instant::now();
        self.exposure = layers[layers.len() - 1].exposure();
        for view in &mut self.views {
            view.settings.exposure = Exposure::Manual(self.exposure);
        }
        Ok(layers)
    }

    /// Moves through a frame that exists, since particles go on from it.
    pub fn skip(&mut self, frame: u32) -> Result<()> {
        self.go_to(frame.into())?;
        let mut view = self.stage.view();
        (view.settings.aov, view.settings.time) = (Aov::Depth, self.main_view().settings.time);
        self.renderer.draw(&mut self.stage.world, &mut view)?;
        self.progress.set_position(u64::from(frame + 1) * u64::from(self.wanted_samples));
        self.progress.reset_eta();
        Ok(())
    }

    fn go_to(&mut self, frame: f64) -> Result<()> {
        let seconds = (f64::from(self.stage.settings.time) + frame / f64::from(self.job.fps)) as f32;
        let turns = if self.job.film.turntable { frame / f64::from(self.frames) } else { 0.0 };
        self.views.iter_mut().for_each(|view| view.settings.time = seconds);
        self.stage.go_to(seconds, turns as f32, self.options)
    }

    fn draw(&mut self, layer: usize, frame: u32) -> Result<Picture> {
        let is_main = layer + 1 == self.views.len();
        let (view, world) = (&mut self.views[layer], &mut self.stage.world);
        let wanted = match view.settings.aov {
            aov if aov.is_exact() => 1,
            _ if is_main => self.wanted_samples,
            _ => self.wanted_samples.min(MAX_LAYER_SAMPLES),
        };
        (view.settings.most_samples, view.settings.samples_per_frame) = (wanted, 1);
        let before = u64::from(frame) * u64::from(self.wanted_samples);
        self.progress.set_position(before);
        loop {
            let started = Instant::now();
            self.renderer.draw(world, view)?;
            self.first_frame.get_or_insert(started.elapsed());
            // Frames in flight hide the cost of the first few, and a deadline needs short steps.
            if started.elapsed() < PROGRESS_INTERVAL && view.samples() > 4 && self.deadline.is_none() {
                view.settings.samples_per_frame = (2 * view.settings.samples_per_frame).min(64);
            }
            if is_main {
                self.progress.set_position(before + u64::from(view.samples()));
            }
            let is_late = self.deadline.is_some_and(|deadline| Instant::now() > deadline);
            if view.samples() >= wanted || signals::has_arrived() || is_late {
                break;
            }
        }
        let picture = self.renderer.read(view)?;
        self.samples = if view.samples() == wanted { self.wanted_samples } else { view.samples() };
        self.gpu_milliseconds += view.sampling_milliseconds();
        self.rejected_samples += u64::from(picture.rejected_samples());
        if picture.rejected_samples() > 0 {
            tracing::warn!("{} samples were not finite, and were counted as black", picture.rejected_samples());
        }
        Ok(match self.job.denoiser.as_ref().filter(|_| is_main) {
            Some(denoiser) => self.renderer.denoise(world, view, denoiser)?,
            None => picture,
        })
    }
}
