//! What a view's next frame draws: which samples, at what scale, and from how much history.

use std::ops::Range;
use std::time::Instant;

use sunlit_lighting::GpuEnvironment;
use sunlit_pipelines::{SampleCost, Variant};
use sunlit_post::{DisplayMode, Metering};
use sunlit_rt_renderer::{RealtimeFrame, WorkloadLimits};
use sunlit_shaders::layout;
use sunlit_vulkan_core::{Recorder, Result};

use crate::accumulation::AccumulationKey;
use crate::gpu_scene::GpuScene;
use crate::targets::Targets;
use crate::technique::Technique;
use crate::view_setup::ViewSetup;
use crate::{Aov, DebugView, Exposure, Mode, Settings, ToneMap, View};

/// Automatic exposure covers about two thirds of a change in this many seconds.
const ADAPTATION_SECONDS: f32 = 0.4;
/// The time that a `realtime` frame stands for where no clock paces it.
const HEADLESS_FRAME_SECONDS: f32 = 1.0 / 60.0;

#[derive(Clone)]
pub(crate) struct FramePlan {
    pub kernel: Variant,
    pub constants: layout::Frame,
    /// Empty once the view has converged.
    pub samples: Range<u32>,
    /// Whether the view has no history, having just been made or reset.
    pub is_first: bool,
    /// Whether its light may differ from that of its last frame.
    pub has_new_light: bool,
    pub previous_camera: layout::Camera,
    pub realtime: RealtimeFrame,
    pub display_mode: DisplayMode,
    pub metering: Metering,
}

impl FramePlan {
    /// Moves `view` on by a frame, and takes its targets. It gets them back only if the frame is submitted.
    pub fn new(
        recorder: &mut Recorder,
        view: &mut View,
        scene: &GpuScene,
        setup: &ViewSetup,
        is_live: bool,
    ) -> Result<(Self, Targets)> {
        let settings = &setup.settings;
        view.pacer.move_to(recorder.device());
        let mut targets = take_targets(recorder, view, settings)?;

        let key = AccumulationKey::new(recorder.device(), scene, setup);
        let old = view.key.replace(key.clone());
        if old.as_ref() != Some(&key) {
            let is_path = settings.drawn_mode() == Mode::Path;
            view.pacer.restart(Some(SampleCost { kernel: key.kernel, bounces: key.bounces, is_path }));
            view.samples = 0;
            recorder.clear(&targets.rejected_samples);
        }
        if let Technique::Realtime(realtime) = &mut targets.technique {
            match old.as_ref().map(|old| key.light_change_since(old)) {
                None => realtime.reset(),
                Some(Some(change)) => realtime.note_change(change),
                Some(None) => {}
            }
        }

        let end = view.samples.saturating_add(settings.samples_per_frame.max(1)).min(settings.most_samples.max(1));
        let samples = view.samples..end;
        view.samples = view.samples.max(end);

        let is_realtime = settings.drawn_mode() == Mode::Realtime;
        let limits = workload_limits(settings);
        view.workload = is_realtime.then(|| limits.next(view.workload, &view.pacer));
        let mut constants = key.constants(scene.constants());
        constants.size = view.workload.map_or(settings.size, |workload| workload.traced_size(settings.size));
        // Bounce rays then find all its light, which leaves direct light without its noise.
        if settings.drawn_mode() != Mode::Path && scene.environment().is_some_and(GpuEnvironment::is_smooth) {
            constants.lights.environment_probability = 0.0;
        }
        constants.rejected_samples = targets.rejected_samples.address();
        constants.camera_media = targets.camera_media.address();
        if old.as_ref().is_none_or(|old| old.revisions.geometry == key.revisions.geometry) {
            constants.previous_count = 0;
        }

        let previous_camera = old.as_ref().map_or(key.camera, |old| old.camera);
        constants.were_billboards_turned_away =
            (crate::camera::axes(&previous_camera) != scene.previous_billboard_axes).into();

        let seconds = match view.last_shown.replace(Instant::now()) {
            Some(last_shown) if is_live => last_shown.elapsed().as_secs_f32(),
            _ if is_realtime && old.is_some() => samples.len().max(1) as f32 * HEADLESS_FRAME_SECONDS,
            _ => f32::INFINITY,
        };
        (targets.camera, targets.aov) = (key.camera, settings.aov);
        let plan = Self {
            kernel: key.kernel,
            constants,
            samples,
            is_first: old.is_none(),
            has_new_light: old.as_ref().is_some_and(|old| key.light_change_since(old).is_some()),
            previous_camera,
            realtime: RealtimeFrame {
                tracer: setup.tracer,
                kernel: key.kernel,
                quality: view.quality(),
                max_pixels: limits.highest().traced_size(settings.size),
                debug_view: key.debug_view,
                shutter: if settings.motion_blur > 0.0 { settings.motion_blur.min(1.0) } else { 0.0 },
            },
            display_mode: display_mode(settings, &key, scene),
            metering: Metering {
                limits: settings.exposure_limits,
                adaptation: 1.0 - (-seconds / ADAPTATION_SECONDS).exp(),
                dusk: scene.environment().map_or(0.0, GpuEnvironment::dusk),
                sky_luminance: scene.environment().map_or(0.0, GpuEnvironment::mean_radiance),
            },
        };
        Ok((plan, targets))
    }
}

/// New targets hold nothing, so the view then starts over.
fn take_targets(recorder: &mut Recorder, view: &mut View, settings: &Settings) -> Result<Targets> {
    let (mode, size) = (settings.drawn_mode(), settings.size);
    if let Some(targets) = view.targets.take_if(|targets| targets.serves(recorder.device(), mode, size)) {
        return Ok(targets);
    }
    let old_display = view.targets.take().filter(|old| old.device == *recorder.device()).map(|old| old.display);
    view.key = None;
    #[cfg(feature = "egui")]
    view.overlay.forget_uploads();
    view.pacer.restart(None);
    let mut targets = Targets::new(recorder, mode, size)?;
    if let Some(old) = old_display {
        targets.display.take_exposure_of(old);
    }
    Ok(targets)
}

fn workload_limits(settings: &Settings) -> WorkloadLimits {
    WorkloadLimits {
        size: settings.size,
        max_scale: settings.render_scale,
        max_quality: settings.quality,
        frame_time: settings.target_frame_time,
    }
}

fn display_mode(settings: &Settings, key: &AccumulationKey, scene: &GpuScene) -> DisplayMode {
    let Settings { exposure, tone_map, bloom, .. } = *settings;
    match (settings.aov, key.debug_view) {
        (Aov::Albedo, _) => {
            DisplayMode::Radiance { exposure: Exposure::Manual(0.0), tone_map: ToneMap::None, bloom: 0.0 }
        }
        (Aov::Normal | Aov::Position, _) => DisplayMode::Signed(1.0),
        (Aov::Depth, _) => {
            let bounds = scene.bounds();
            DisplayMode::Heat((bounds.center().distance(key.camera.position) + bounds.radius()).max(f32::MIN_POSITIVE))
        }
        (Aov::Entity, _) => DisplayMode::Ids,
        (Aov::Motion, _) | (_, Some(DebugView::Motion)) => DisplayMode::Signed(8.0),
        (_, Some(DebugView::HistoryLength)) => DisplayMode::Heat(32.0),
        (_, Some(DebugView::TraversalCost)) => DisplayMode::Heat(256.0),
        _ => DisplayMode::Radiance { exposure, tone_map, bloom },
    }
}
