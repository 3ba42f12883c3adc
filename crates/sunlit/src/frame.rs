//! One frame, from top to bottom: world → GPU scene → TLAS → samples → post → target.

use std::time::Instant;

use bevy_ecs::world::World;
use sunlit_pipelines::Pipelines;
use sunlit_post::{DisplayMode, EffectChain, FLOATS};
use sunlit_rasterizer::VisibilityBuffer;
use sunlit_shaders::layout::{self, DepthJob, EffectJob, Launch};
use sunlit_shaders::{Features, Kernel};
use sunlit_vulkan_core::{Device, Image, Recorder};

use crate::batch::Batch;
use crate::gpu_scene::{GpuScene, SyncOptions, SyncPolicy};
use crate::realtime::Realtime;
use crate::view::{AccumulationKey, Targets};
use crate::{
    Aov, DebugLines, DebugView, Error, Exposure, Fog, Mode, Settings, ToneMap, Tracer, View, camera, render_scale,
};

const MAX_BOUNCES: u32 = 1024;
/// Automatic exposure covers about two thirds of a change in this many seconds.
const ADAPTATION_SECONDS: f32 = 0.4;
/// The time that a `realtime` frame stands for where no clock paces it.
const HEADLESS_FRAME_SECONDS: f32 = 1.0 / 60.0;

/// What a frame draws with.
pub(crate) struct Frame<'a> {
    pub device: &'a Device,
    pub pipelines: &'a mut Pipelines,
    pub gpu_scene: &'a mut GpuScene,
    pub tracer: Tracer,
    pub policy: SyncPolicy,
}

impl Frame<'_> {
    pub fn draw(mut self, world: &mut World, view: &mut View) -> Result<(), Error> {
        let mut recorder = Recorder::new(self.device)?;
        let settings = view.settings;

        let options = SyncOptions {
            policy: self.policy,
            program: &|scene| program(view, self.tracer, scene),
            view: Some(&settings),
        };
        let scene = self.gpu_scene.sync(&mut recorder, self.pipelines, world, options)?;
        let key = match self.key(world, view) {
            Ok(key) => key,
            // The uploads must still happen, since the GPU scene counts them as done.
            Err(error) => return recorder.submit().map_err(Error::from).and(Err(error)),
        };

        view.pacer.move_to(self.device);
        let mut targets = self.targets(&mut recorder, view, &key)?;
        let old = view.key.replace(key.clone());
        if old.as_ref() != Some(&key) {
            view.pacer.restart(Some((key.program, key.bounces)));
            view.samples = 0;
            recorder.clear(&targets.rejected_samples);
        }
        let samples = view.samples
            ..view.samples.saturating_add(settings.samples_per_frame.max(1)).min(settings.most_samples.max(1));

        let (passes, traced) = (&view.pacer.last_frame, view.pacer.last_frame_samples);
        view.render_scale =
            targets.realtime.is_some().then(|| render_scale::next(view.render_scale(), &settings, passes, traced));
        let size = render_scale::apply(view.render_scale(), settings.size);
        let has_same_world = old.as_ref().is_none_or(|old| old.revision == key.revision);
        let previous_count = if has_same_world { 0 } else { scene.previous_count };
        let AccumulationKey { camera, seed, bounces, aov, time, fog, .. } = key;
        let rejected_samples = targets.rejected_samples.address();
        let constants =
            layout::Frame { rejected_samples, size, camera, seed, bounces, aov, time, fog, previous_count, ..scene };

        let mut batch = Batch::new(recorder, constants, &mut view.pacer);
        match &mut targets.realtime {
            Some(realtime) => {
                realtime.follow(old.as_ref(), &key);
                realtime.run(&mut batch, self.pipelines, &key, samples.clone(), &mut targets.radiance)?;
            }
            None => self.accumulate(&mut batch, &mut targets, key.program, samples.clone())?,
        }
        let (mut recorder, load) = batch.finish();
        view.samples = view.samples.max(samples.end);

        let realtime_frames = (targets.realtime.is_some() && old.is_some()).then_some(samples.len().max(1));
        let adaptation = adaptation(view, self.policy.budget.is_some(), realtime_frames);
        let display_mode = display_mode(&settings, key.debug_view);
        targets.display.show(&mut recorder, self.pipelines, &targets.radiance, display_mode, adaptation)?;

        let lines = world.get_resource::<DebugLines>().map_or(&[][..], DebugLines::for_drawing);
        let depth = targets.depth.take();
        if settings.depth || !lines.is_empty() || EffectChain::needs_depth(&view.post_effects, self.pipelines) {
            let previous_camera = old.map_or(camera, |old| old.camera);
            let constants = layout::Frame { size: settings.size, ..constants };
            targets.depth = Some(self.trace_depth(&mut recorder, &constants, previous_camera, depth)?);
        }
        let (picture, depth) = (&mut targets.display.image, targets.depth.as_ref());
        let (radiance, time) = (targets.radiance.index(), settings.finite_time());
        let inputs = EffectJob { radiance, depth: depth.map_or(radiance, Image::index), time, ..Default::default() };
        targets.effects.apply(&mut recorder, self.pipelines, &view.post_effects, inputs, picture)?;
        if let Some(depth) = depth.filter(|_| !lines.is_empty()) {
            sunlit_post::draw_lines(&mut recorder, self.pipelines, lines, depth, picture)?;
        }
        #[cfg(feature = "egui")]
        view.overlay.paint(&mut recorder, self.pipelines, picture)?;

        let submission = recorder.submit()?;
        view.targets = Some(Targets { camera, ..targets });
        Ok(view.pacer.push(submission, load)?)
    }

    /// Finds motion and depth at the centre of each pixel, whatever the mode.
    fn trace_depth(
        &mut self,
        recorder: &mut Recorder,
        constants: &layout::Frame,
        previous_camera: layout::Camera,
        image: Option<Image>,
    ) -> Result<Image, Error> {
        let image = image.map_or_else(|| sunlit_post::storage_image(recorder, "depth", constants.size, FLOATS), Ok)?;
        let job =
            recorder.barrier().set_frame_constants(constants).upload("depth job", &[DepthJob { previous_camera }])?;
        let launch =
            Launch { job: job.address(), target: image.index(), end_row: constants.size[1], ..Launch::default() };
        let program = (Kernel::Depth, self.tracer, of_surfaces(self.gpu_scene.features()));
        sunlit_rt_renderer::trace(recorder, self.pipelines, program, &launch, constants.size[0])?;
        Ok(image)
    }

    /// Takes the view's images, or makes those that it lacks. New ones hold nothing, so the view then starts over.
    fn targets(&self, recorder: &mut Recorder, view: &mut View, key: &AccumulationKey) -> Result<Targets, Error> {
        let is_realtime = key.program.0 == Kernel::Realtime;
        let is_reusable = |targets: &Targets| {
            targets.radiance.size() == key.size
                && targets.device == *self.device
                && targets.realtime.is_some() == is_realtime
        };
        if let Some(targets) = view.targets.take().filter(is_reusable) {
            return Ok(targets);
        }
        view.key = None;
        #[cfg(feature = "egui")]
        view.overlay.forget_uploads();
        view.pacer.restart(None);
        let realtime = is_realtime.then(|| Realtime::new(recorder, key.size)).transpose()?;
        Ok(Targets { realtime, ..Targets::new(recorder, key.size)? })
    }

    fn key(&self, world: &mut World, view: &View) -> Result<AccumulationKey, Error> {
        let (settings, scene) = (&view.settings, self.gpu_scene.features());
        let mut camera = camera::resolve(world, settings)?;
        if settings.mode == Mode::Raster && camera.is_orthographic != 0 {
            camera::fit_far_plane(&mut camera, self.gpu_scene.bounds());
        }
        let program = program(view, self.tracer, scene);
        Ok(AccumulationKey {
            revision: self.gpu_scene.revision(),
            program,
            camera,
            size: settings.size,
            seed: settings.seed,
            bounces: settings.bounces.min(MAX_BOUNCES),
            aov: settings.aov as u32,
            time: if scene.has(Features::CUSTOM_MATERIALS) { settings.finite_time() } else { 0.0 },
            fog: settings.fog.map(Fog::encode).transpose()?.unwrap_or_default(),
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
            raster = Some((
                &*targets.visibility.insert(visibility),
                self.gpu_scene.cull(&mut batch.recorder, self.pipelines)?,
            ));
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
    let features = match settings.aov {
        Aov::Color => scene | Features::FOG.when(settings.fog.is_some()),
        _ => of_surfaces(scene) | Features::AOV,
    };
    (kernel, tracer, features)
}

/// What it takes to find a surface and not to light it. Many scenes share that pipeline.
pub(crate) fn of_surfaces(scene: Features) -> Features {
    let shapes = Features::CUTOUTS | Features::BLENDING | Features::GLASS | Features::SPHERES;
    scene.only(shapes | Features::CUSTOM_MATERIALS) | Features::TEXTURES
}

/// The share of the way to its target that automatic exposure moves in this frame.
fn adaptation(view: &mut View, is_live: bool, realtime_frames: Option<usize>) -> f32 {
    let seconds = match (view.last_shown.replace(Instant::now()), realtime_frames) {
        (Some(last_shown), _) if is_live => last_shown.elapsed().as_secs_f32(),
        (_, Some(frames)) => frames as f32 * HEADLESS_FRAME_SECONDS,
        _ => return 1.0,
    };
    1.0 - (-seconds / ADAPTATION_SECONDS).exp()
}

fn display_mode(settings: &Settings, debug_view: Option<DebugView>) -> DisplayMode {
    let Settings { exposure, tone_map, bloom, .. } = *settings;
    match (settings.aov, debug_view) {
        (Aov::Albedo, _) => {
            DisplayMode::Radiance { exposure: Exposure::Manual(0.0), tone_map: ToneMap::None, bloom: 0.0 }
        }
        (Aov::Normal | Aov::Position, _) => DisplayMode::Signed(1.0),
        (_, Some(DebugView::Motion)) => DisplayMode::Signed(8.0),
        (_, Some(DebugView::HistoryLength)) => DisplayMode::Heat(32.0),
        (_, Some(DebugView::TraversalCost)) => DisplayMode::Heat(256.0),
        _ => DisplayMode::Radiance { exposure, tone_map, bloom },
    }
}
