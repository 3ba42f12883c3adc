//! One frame, from top to bottom: world → GPU scene → TLAS → samples → post → target.

use std::time::Instant;

use bevy_ecs::world::World;
use sunlit_pipelines::Pipelines;
use sunlit_post::Look;
use sunlit_rasterizer::VisibilityBuffer;
use sunlit_shaders::layout::{self, Launch};
use sunlit_shaders::{Features, Kernel};
use sunlit_vulkan_core::{Device, Recorder, Swapchain};

use crate::batch::Batch;
use crate::mirror::{Mirror, SyncOptions, SyncPolicy};
use crate::realtime::Realtime;
use crate::view::{Subject, Targets};
use crate::{Aov, DebugView, Error, Exposure, Mode, Settings, ToneMap, Tracer, View, camera, render_scale};

const MOST_BOUNCES: u32 = 1024;
/// Automatic exposure covers about two thirds of a change in this many seconds.
const ADAPTATION_SECONDS: f32 = 0.4;
/// The time that a `realtime` frame stands for where no window paces it.
const HEADLESS_FRAME_SECONDS: f32 = 1.0 / 60.0;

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

        let mut targets = self.targets(&mut recorder, view, &subject)?;
        let old = view.subject.replace(subject.clone());
        if old.as_ref() != Some(&subject) {
            let cost = |subject: &Subject| (subject.program, subject.bounces);
            view.pacer.restart(old.as_ref().is_some_and(|old| cost(old) != cost(&subject)));
            view.samples = 0;
            recorder.clear(&targets.rejected_samples);
        }
        let samples = view.samples
            ..view.samples.saturating_add(settings.samples_per_frame.max(1)).min(settings.most_samples.max(1));

        let (passes, traced) = (&view.pacer.last_frame, view.pacer.last_frame_samples);
        view.render_scale =
            targets.realtime.is_some().then(|| render_scale::next(view.render_scale(), &settings, passes, traced));
        let size = render_scale::apply(view.render_scale(), settings.size);
        let has_same_world = old.as_ref().is_none_or(|old| old.revision == subject.revision);
        let previous_count = if has_same_world { 0 } else { scene.previous_count };
        let Subject { camera, seed, bounces, aov, time, .. } = subject;
        let rejected_samples = targets.rejected_samples.address();
        let constants =
            layout::Frame { rejected_samples, size, camera, seed, bounces, aov, time, previous_count, ..scene };

        let mut batch = Batch::new(recorder, constants, &mut view.pacer);
        match &mut targets.realtime {
            Some(realtime) => {
                realtime.follow(old.as_ref(), &subject);
                realtime.run(&mut batch, self.pipelines, &subject, samples.clone(), &mut targets.radiance)?;
            }
            None => self.accumulate(&mut batch, &mut targets, subject.program, samples.clone())?,
        }
        let (mut recorder, load) = batch.finish();
        view.samples = view.samples.max(samples.end);

        let realtime_frames = (targets.realtime.is_some() && old.is_some()).then_some(samples.len().max(1));
        let adaptation = adaptation(view, self.window.is_some(), realtime_frames);
        let look = look(&settings, subject.debug_view);
        targets.display.show(&mut recorder, self.pipelines, &targets.radiance, look, adaptation)?;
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

    /// Takes the view's images, or makes those that it lacks. New ones hold nothing, so the view then starts over.
    fn targets(&self, recorder: &mut Recorder, view: &mut View, subject: &Subject) -> Result<Targets, Error> {
        let is_realtime = subject.program.0 == Kernel::Realtime;
        let is_reusable = |targets: &Targets| {
            targets.radiance.size() == subject.size
                && targets.device == self.device.raw().handle()
                && targets.realtime.is_some() == is_realtime
        };
        if let Some(targets) = view.targets.take().filter(is_reusable) {
            return Ok(targets);
        }
        view.subject = None;
        view.pacer.restart(true);
        let realtime = is_realtime.then(|| Realtime::new(recorder, subject.size)).transpose()?;
        Ok(Targets { realtime, ..Targets::new(recorder, subject.size)? })
    }

    fn subject(&self, world: &mut World, view: &View) -> Result<Subject, Error> {
        let (settings, scene) = (&view.settings, self.mirror.features());
        let mut camera = camera::resolve(world, settings)?;
        if settings.mode == Mode::Raster && camera.is_orthographic != 0 {
            camera::fit_far_plane(&mut camera, self.mirror.bounds());
        }
        let program = program(view, self.tracer, scene);
        Ok(Subject {
            revision: self.mirror.revision(),
            program,
            camera,
            size: settings.size,
            seed: settings.seed,
            bounces: settings.bounces.min(MOST_BOUNCES),
            aov: settings.aov as u32,
            time: if scene.has(Features::CUSTOM_MATERIALS) && settings.time.is_finite() { settings.time } else { 0.0 },
            debug_view: settings.debug_view.filter(|_| program.0 == Kernel::Realtime),
        })
    }

    /// Adds these samples to the running mean.
    fn accumulate(
        &mut self,
        batch: &mut Batch<'_>,
        targets: &mut Targets,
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
            let (jitter, target) = (camera::jitter(sample_index), targets.radiance.index());
            let launch = Launch { jitter, target, sample_index, ..Default::default() };
            if let Some((visibility, draws)) = raster {
                visibility.draw(&mut batch.recorder, self.pipelines, draws, features, &launch)?;
            }
            batch.in_bands(|recorder, rows| {
                let launch = Launch { first_row: rows.start, end_row: rows.end, ..launch };
                match raster {
                    Some((visibility, _)) => visibility.shade(recorder, self.pipelines, tracer, features, &launch),
                    None => sunlit_rt_renderer::trace(recorder, self.pipelines, program, &launch, width),
                }
            })?;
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
        // An AOV has no noise to remove.
        Mode::Realtime if settings.aov != Aov::Color => Kernel::Path,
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

/// The share of the way to its target that automatic exposure moves in this frame.
fn adaptation(view: &mut View, has_window: bool, realtime_frames: Option<usize>) -> f32 {
    let seconds = match (view.last_shown.replace(Instant::now()), realtime_frames) {
        (Some(last_shown), _) if has_window => last_shown.elapsed().as_secs_f32(),
        (_, Some(frames)) => frames as f32 * HEADLESS_FRAME_SECONDS,
        _ => return 1.0,
    };
    1.0 - (-seconds / ADAPTATION_SECONDS).exp()
}

fn look(settings: &Settings, debug_view: Option<DebugView>) -> Look {
    let Settings { exposure, tone_map, bloom, .. } = *settings;
    match (settings.aov, debug_view) {
        (Aov::Albedo, _) => Look::Radiance { exposure: Exposure::Manual(0.0), tone_map: ToneMap::None, bloom: 0.0 },
        (Aov::Normal | Aov::Position, _) => Look::Signed(1.0),
        (_, Some(DebugView::Motion)) => Look::Signed(8.0),
        (_, Some(DebugView::HistoryLength)) => Look::Heat(32.0),
        (_, Some(DebugView::TraversalCost)) => Look::Heat(256.0),
        _ => Look::Radiance { exposure, tone_map, bloom },
    }
}
