//! Decides when a view's samples still hold.

use sunlit_pipelines::Variant;
use sunlit_rt_renderer::LightChange;
use sunlit_shaders::layout;
use sunlit_vulkan_core::Device;

use crate::gpu_scene::{GpuScene, Revisions};
use crate::view_setup::ViewSetup;
use crate::{DebugView, Mode, Settings, camera, technique};

/// All that a view's samples depend on. They are thrown away when it changes.
#[derive(Clone, PartialEq)]
pub(crate) struct AccumulationKey {
    pub revisions: Revisions,
    pub kernel: Variant,
    pub camera: layout::Camera,
    pub seed: u32,
    pub bounces: u32,
    pub aov: u32,
    pub time: layout::Clock,
    pub fog: layout::Fog,
    pub debug_view: Option<DebugView>,
}

impl AccumulationKey {
    pub fn new(device: &Device, scene: &GpuScene, setup: &ViewSetup) -> Self {
        let ViewSetup { settings, mut camera, fog, .. } = *setup;
        if settings.mode == Mode::Raster && camera.is_orthographic != 0 {
            camera::fit_far_plane(&mut camera, scene.bounds());
        }
        Self {
            revisions: if setup.has_texture { scene.revisions().without_pictures() } else { scene.revisions().clone() },
            kernel: technique::kernel(device, setup, scene.features()),
            camera,
            seed: settings.seed,
            bounces: settings.bounces.min(Settings::UNLIMITED_BOUNCES),
            aov: settings.aov as u32,
            time: layout::Clock::at(if scene.reads_time() { setup.time } else { 0.0 }),
            fog,
            debug_view: settings.debug_view.filter(|_| settings.drawn_mode() == Mode::Realtime),
        }
    }

    /// How the light on surfaces may differ from that under `old`.
    pub fn light_change_since(&self, old: &Self) -> Option<LightChange> {
        let has_same_settings = self.bounces == old.bounces && self.fog == old.fog;
        if !has_same_settings || self.revisions.distant_lights != old.revisions.distant_lights {
            Some(LightChange::Global)
        } else if self.revisions != old.revisions || self.time != old.time {
            Some(LightChange::Local)
        } else {
            None
        }
    }

    /// Adds the view's part to the constants of the `scene`.
    pub fn constants(&self, scene: layout::Frame) -> layout::Frame {
        let Self { camera, seed, bounces, aov, time, fog, .. } = *self;
        layout::Frame { camera, seed, bounces, aov, time, fog, ..scene }
    }
}
