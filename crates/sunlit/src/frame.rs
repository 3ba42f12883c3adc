//! One frame, from top to bottom: world → GPU scene → TLAS → samples → post → target.

use std::time::Instant;

use bevy_ecs::world::World;
use glam::{DVec2, Vec2};
use sunlit_pipelines::Pipelines;
use sunlit_post::Look;
use sunlit_rasterizer::VisibilityBuffer;
use sunlit_shaders::layout::{self, Launch};
use sunlit_shaders::{Features, Kernel};
use sunlit_vulkan_core::{Device, Recorder, Swapchain};

use crate::mirror::{Mirror, SyncOptions, SyncPolicy};
use crate::pacing::{Load, Pacer};
use crate::view::{Subject, Targets};
use crate::{Aov, Error, Exposure, Mode, Settings, ToneMap, Tracer, View, camera};

const MOST_BOUNCES: u32 = 1024;
/// Keeps a submission's passes within those that get timestamps.
const MOST_SAMPLE_PASSES: usize = 48;
/// Automatic exposure covers about two thirds of a change in this many seconds.
const ADAPTATION_SECONDS: f32 = 0.4;

/// What a frame draws with.
pub(crate) struct Frame<'a> {
    pub device: &'a Device,
    pub pipelines: &'a mut Pipelines,
    pub mirror: &'a mut Mirror,
    pub tracer: Tracer,
    pub policy: SyncPolicy,
    pub window: Option<&'a mut Swapchain>,
}

impl Frame<'_> {
    /// Returns whether a window took the picture.
    pub fn draw(mut self, world: &mut World, view: &mut View) -> Result<bool, Error> {
        let mut recorder = Recorder::new(self.device)?;
        let settings = view.settings;

        let options = SyncOptions {
            policy: self.policy,
            program: &|scene| program(view, self.tracer, scene),
            is_drawn: true,
            needs_ambient_light: matches!(settings.mode, Mode::Reflect | Mode::Raster) && settings.aov == Aov::Color,
        };
        let scene = self.mirror.sync(&mut recorder, self.pipelines, world, options)?;
        let subject = match self.subject(world, view) {
            Ok(subject) => subject,
            // The uploads must still happen, since the mirror counts them as done.
            Err(error) => return recorder.submit().map_err(Error::from).and(Err(error)),
        };

        let is_reusable = |targets: &Targets| {
            targets.radiance.size() == settings.size && targets.device == self.device.raw().handle()
        };
        let mut targets = match view.targets.take().filter(is_reusable) {
            Some(targets) => targets,
            None => {
                view.subject = None;
                Targets::new(&mut recorder, settings.size)?
            }
        };
        if view.subject.as_ref() != Some(&subject) {
            let cost = |subject: &Subject| (subject.program, subject.bounces);
            view.pacer.restart(view.subject.as_ref().is_some_and(|old| cost(old) != cost(&subject)));
            view.samples = 0;
            recorder.clear(&targets.rejected_samples);
        }
        let Subject { camera, size, seed, bounces, aov, time, program, .. } = *view.subject.insert(subject);
        let rejected_samples = targets.rejected_samples.address();
        let constants = layout::Frame { rejected_samples, size, camera, seed, bounces, aov, time, ..scene };

        let samples = view.samples
            ..view.samples.saturating_add(settings.samples_per_frame.max(1)).min(settings.most_samples.max(1));
        let mut batch = Batch::new(recorder, &constants, &view.pacer);
        self.sample(&mut batch, &mut targets, &mut view.pacer, program, samples.clone())?;
        view.samples = view.samples.max(samples.end);
        let (mut recorder, load) = batch.finish(true);

        let adaptation = match (view.last_shown.replace(Instant::now()), &self.window) {
            (Some(last_shown), Some(_)) => 1.0 - (-last_shown.elapsed().as_secs_f32() / ADAPTATION_SECONDS).exp(),
            _ => 1.0,
        };
        targets.display.show(&mut recorder, self.pipelines, &targets.radiance, look(&settings), adaptation)?;
        #[cfg(feature = "egui")]
        view.overlay.paint(&mut recorder, self.pipelines, targets.display.image())?;

        let (submission, is_shown) = match self.window {
            Some(window) => window.present(recorder, targets.display.image())?,
            None => (recorder.submit()?, false),
        };
        view.targets = Some(targets);
        view.pacer.push(submission, load)?;
        Ok(is_shown)
    }

    fn subject(&self, world: &mut World, view: &View) -> Result<Subject, Error> {
        let (settings, scene) = (&view.settings, self.mirror.features());
        let mut camera = camera::resolve(world, settings)?;
        if settings.mode == Mode::Raster && camera.is_orthographic != 0 {
            camera::fit_far_plane(&mut camera, self.mirror.bounds());
        }
        Ok(Subject {
            revision: self.mirror.revision(),
            program: program(view, self.tracer, scene),
            camera,
            size: settings.size,
            seed: settings.seed,
            bounces: settings.bounces.min(MOST_BOUNCES),
            aov: settings.aov as u32,
            time: if scene.has(Features::CUSTOM_MATERIALS) && settings.time.is_finite() { settings.time } else { 0.0 },
        })
    }

    /// Adds these samples to the running mean, in bands of rows where one would be too much for a submission.
    fn sample(
        &mut self,
        batch: &mut Batch<'_>,
        targets: &mut Targets,
        pacer: &mut Pacer,
        program @ (kernel, tracer, features): (Kernel, Tracer, Features),
        samples: std::ops::Range<u32>,
    ) -> Result<(), Error> {
        let [width, height] = targets.radiance.size();
        let mut raster = None;
        if kernel == Kernel::Raster && !samples.is_empty() {
            let visibility = match targets.visibility.take() {
                Some(visibility) => visibility,
                None => VisibilityBuffer::new(&mut batch.recorder, [width, height])?,
            };
            raster =
                Some((&*targets.visibility.insert(visibility), self.mirror.cull(&mut batch.recorder, self.pipelines)?));
        }
        for sample_index in samples {
            let mut launch = Launch {
                jitter: jitter(sample_index),
                target: targets.radiance.index(),
                sample_index,
                ..Default::default()
            };
            if let Some((visibility, draws)) = raster {
                visibility.draw(&mut batch.recorder, self.pipelines, draws, features, &launch)?;
            }
            while launch.end_row < height {
                let rows =
                    (pacer.budget() / u64::from(width)).next_multiple_of(8).clamp(8, u64::from(height).max(8)) as u32;
                (launch.first_row, launch.end_row) = (launch.end_row, (launch.end_row + rows).min(height));
                batch.make_room(u64::from(width) * u64::from(launch.end_row - launch.first_row), pacer)?;
                match raster {
                    Some((visibility, _)) => {
                        visibility.shade(&mut batch.recorder, self.pipelines, tracer, features, &launch)?
                    }
                    None => sunlit_rt_renderer::trace(&mut batch.recorder, self.pipelines, program, &launch, width)?,
                }
            }
        }
        Ok(())
    }
}

/// The kernel that draws `view`, specialised to a scene with these features.
fn program(view: &View, tracer: Tracer, scene: Features) -> (Kernel, Tracer, Features) {
    let settings = &view.settings;
    let kernel = match settings.mode {
        _ if view.walks_rays => Kernel::Walk,
        Mode::Path => Kernel::Path,
        Mode::Realtime => Kernel::Realtime,
        Mode::Reflect => Kernel::Reflect,
        Mode::Raster => Kernel::Raster,
    };
    // An AOV needs no lobes, so many scenes share its pipeline.
    let of_surfaces =
        Features::CUTOUTS | Features::BLENDING | Features::GLASS | Features::SPHERES | Features::CUSTOM_MATERIALS;
    let features =
        if settings.aov == Aov::Color { scene } else { scene.only(of_surfaces) | Features::TEXTURES | Features::AOV };
    (kernel, tracer, features)
}

/// The samples that go to the GPU together.
struct Batch<'a> {
    recorder: Recorder,
    constants: &'a layout::Frame,
    load: Load,
}

impl<'a> Batch<'a> {
    fn new(mut recorder: Recorder, constants: &'a layout::Frame, pacer: &Pacer) -> Self {
        recorder.barrier().set_frame_constants(constants);
        let load =
            Load { first_sample_pass: recorder.pass_count(), accumulation: pacer.accumulation, ..Load::default() };
        Self { recorder, constants, load }
    }

    /// Submits what it holds if `samples` more would be too many.
    fn make_room(&mut self, samples: u64, pacer: &mut Pacer) -> Result<(), Error> {
        if self.load.samples > 0
            && (self.load.samples + samples > pacer.budget() || self.recorder.pass_count() >= MOST_SAMPLE_PASSES)
        {
            let next = Self::new(Recorder::new(self.recorder.device())?, self.constants, pacer);
            let (recorder, load) = std::mem::replace(self, next).finish(false);
            pacer.push(recorder.submit()?, load)?;
        }
        self.load.samples += samples;
        Ok(())
    }

    fn finish(self, ends_frame: bool) -> (Recorder, Load) {
        let sample_passes = self.recorder.pass_count() - self.load.first_sample_pass;
        (self.recorder, Load { sample_passes, ends_frame, ..self.load })
    }
}

/// Where in the pixel `reflect` and `raster` sample: the centre first, then Roberts's R2 sequence.
fn jitter(sample_index: u32) -> Vec2 {
    const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
    // Stepping to either side in turn keeps the mean at the centre.
    let steps = f64::from(sample_index.div_ceil(2)) * if sample_index.is_multiple_of(2) { -1.0 } else { 1.0 };
    (0.5 + steps * STEP).fract_gl().as_vec2().min(Vec2::splat(1.0 - f32::EPSILON))
}

fn look(settings: &Settings) -> Look {
    match settings.aov {
        Aov::Color => Look::Radiance(settings.exposure, settings.tone_map),
        Aov::Albedo => Look::Radiance(Exposure::Manual(0.0), ToneMap::None),
        Aov::Normal | Aov::Position => Look::Signed,
    }
}
