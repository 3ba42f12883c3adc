use std::time::{Duration, Instant};

use bevy_ecs::component::Component;
use glam::{Mat4, Vec4};
use sunlit_pipelines::Pacer;
use sunlit_rt_renderer::Workload;
use sunlit_vulkan_core::{Buffer, Submission};

use crate::accumulation::AccumulationKey;
use crate::targets::Targets;
use crate::{
    ColorGrade, Error, Gpu, Handle, Mode, PassTime, PostEffect, Quality, Settings, Texture, camera, view_textures,
};

/// One camera's picture of a world, with the samples that it has gathered.
///
/// It gains samples while nothing changes, and starts over on any change to the world, the camera or its settings.
/// In `realtime` it follows such changes instead, and starts over only on a new size or [`reset`](Self::reset).
///
/// The game loop and the plugin draw every view that is a component, from its entity's camera if it has one.
///
/// ```
/// # use sunlit::prelude::*;
/// # let mut world = World::new();
/// let mut minimap = View::default();
/// (minimap.settings.mode, minimap.settings.area) = (Mode::Raster, [0.75, 0.0, 0.25, 0.25]);
/// world.spawn((minimap, Camera::orthographic(50.0), Transform::from_xyz(0.0, 30.0, 0.0).looking_at(Vec3::ZERO, -Vec3::Z)));
/// ```
#[derive(Component, Default)]
pub struct View {
    /// How it is drawn. They may change on any frame.
    pub settings: Settings,
    /// What is done to its picture after tone mapping, in order.
    pub post_effects: Vec<PostEffect>,
    /// Changes its colours after tone mapping, and before those effects.
    pub color_grade: Option<Handle<ColorGrade>>,
    /// With one, its picture goes into that on the GPU, and not to the window. The texture takes on its size.
    ///
    /// As a component, such a view is drawn by every frame of its world, unless its entity is `Visibility::Hidden`.
    pub texture: Option<Handle<Texture>>,
    /// Present if it draws no scene, and only its overlay.
    #[cfg(feature = "egui")]
    pub(crate) canvas: Option<crate::canvas::Canvas>,
    #[cfg(feature = "egui")]
    pub(crate) painter: Option<egui::Context>,
    /// The frames that have drawn into its texture.
    pub(crate) texture_frames: u64,
    pub(crate) has_seen_itself: bool,
    pub(crate) targets: Option<Targets>,
    /// What the game's command buffer copies from.
    pub(crate) exports: Vec<Buffer>,
    pub(crate) shared_pixels: Vec<crate::SharedPixels>,
    /// What last wrote those, and how long an earlier one took.
    pub(crate) sharing: Option<Submission>,
    pub(crate) sharing_times: Vec<PassTime>,
    pub(crate) key: Option<AccumulationKey>,
    pub(crate) samples: u32,
    /// What its next frame shows in place of its samples, for each image of the film.
    pub(crate) denoised: [Option<Vec<Vec4>>; 3],
    pub(crate) workload: Option<Workload>,
    pub(crate) pacer: Pacer,
    /// What `set_time` was given. It counts until `settings.time` is given another value.
    pub(crate) exact_time: f64,
    /// Its time when it last came first in a frame.
    pub(crate) last_time: f64,
    pub(crate) last_shown: Option<Instant>,
    #[cfg(feature = "egui")]
    pub(crate) overlay: sunlit_post::Overlay,
}

impl View {
    /// A view of this width and height, with default settings.
    pub fn new(size: [u32; 2]) -> Self {
        Self { settings: Settings { size, ..Settings::default() }, ..Self::default() }
    }

    /// A view to play in: `realtime` with a little bloom, which lowers its scale and its quality to hold 60 frames a second.
    pub fn realtime() -> Self {
        let target_frame_time = Some(Duration::from_secs(1) / 60);
        let settings = Settings { mode: Mode::Realtime, bloom: 0.04, target_frame_time, ..Settings::default() };
        Self { settings, ..Self::default() }
    }

    /// A `realtime` view of this size for a monitor, and the [`texture`](Self::texture) that it draws into.
    ///
    /// ```
    /// # use sunlit::prelude::*;
    /// # let mut world = World::new();
    /// let (view, picture) = View::monitor([320, 240]);
    /// world.spawn((view, Camera::default(), Transform::from_xyz(0.0, 3.0, 8.0)));
    /// let screen = Material::emissive([2.0; 3]).with_texture(TextureSlot::Emission, picture);
    /// ```
    pub fn monitor(size: [u32; 2]) -> (Self, Handle<Texture>) {
        let (mut view, texture) = (Self::new(size), Handle::new(view_textures::placeholder()));
        view.settings.mode = Mode::Realtime;
        view.texture = Some(texture.clone());
        (view, texture)
    }

    /// Its `settings.time`, with every digit that [`set_time`](Self::set_time) was given. 0 if that is not finite.
    pub fn time(&self) -> f64 {
        match self.settings.time {
            rounded if !rounded.is_finite() => 0.0,
            rounded if rounded == self.exact_time as f32 => self.exact_time,
            other => f64::from(other),
        }
    }

    /// Sets `settings.time`, and keeps the digits that an `f32` drops, so that effects stay smooth for days.
    pub fn set_time(&mut self, seconds: f64) {
        (self.settings.time, self.exact_time) = (seconds as f32, seconds);
    }

    /// From world space to Vulkan's clip space, for the last frame, without its jitter. `None` before the first.
    ///
    /// Y points down, and depth is reversed: 1 at the camera's near plane, and 0 infinitely far away or, for an
    /// orthographic camera, at its far plane. Where the camera has none, these are at 1 cm and 1 km.
    pub fn clip_from_world(&self) -> Option<Mat4> {
        self.targets.as_ref().map(|targets| camera::clip_from_world(&targets.camera))
    }

    pub(crate) fn targets_on(&self, gpu: &Gpu) -> Result<&Targets, Error> {
        let targets = self.targets.as_ref().filter(|targets| targets.device == gpu.device);
        targets.ok_or_else(|| Error::InvalidView("the view has not been drawn on this device".into()))
    }

    /// The fraction of the width and the height that the last frame traced. It is below 1 only in `realtime`.
    pub fn render_scale(&self) -> f32 {
        self.workload.map_or(1.0, |workload| workload.scale)
    }

    /// The quality of the last frame. A target frame time may hold it below that of the settings.
    pub fn quality(&self) -> Quality {
        self.workload.map_or(self.settings.quality, |workload| workload.quality)
    }

    /// The samples in each pixel since the last change.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Throws its samples away. In `realtime`, call it when the camera cuts to another place.
    pub fn reset(&mut self) {
        self.key = None;
        self.samples = 0;
    }

    /// Blocks until the GPU has finished its frames.
    pub fn wait(&mut self) -> Result<(), Error> {
        Ok(self.pacer.wait()?)
    }

    /// The GPU time of each pass of the last frame that has finished.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pacer.last_frame
    }

    /// The same for [`share_pixels`](crate::Renderer::share_pixels).
    #[doc(hidden)]
    pub fn sharing_times(&self) -> &[PassTime] {
        &self.sharing_times
    }

    /// The GPU time that its finished samples took, with denoising but without uploads, builds and tone mapping.
    pub fn sampling_milliseconds(&self) -> f64 {
        self.pacer.accumulation_milliseconds
    }

    /// Paints what `context` has put out over every frame from now on. In a window, give it to the surface instead.
    #[cfg(feature = "egui")]
    pub fn set_overlay(&mut self, context: &egui::Context, output: egui::FullOutput) {
        self.overlay.set(context, output);
    }
}
