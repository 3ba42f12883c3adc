use std::time::Instant;

use ash::vk;
use sunlit_post::Display;
use sunlit_rasterizer::VisibilityBuffer;
use sunlit_shaders::{Features, Kernel, layout};
use sunlit_vulkan_core::{Buffer, Image, ImageDesc, ImageRole, Memory, Recorder, Result};

use crate::mirror::Revision;
use crate::pacing::Pacer;
use crate::realtime::Realtime;
use crate::{DebugView, PassTime, Settings, Tracer};

/// One camera's picture of a world, with the samples that it has gathered.
///
/// It gains samples while nothing changes, and starts over on any change to the world, the camera or its settings.
/// In `realtime` it follows such changes instead, and starts over only on a new size or [`reset`](Self::reset).
#[derive(Default)]
pub struct View {
    /// How it is drawn. They may change on any frame.
    pub settings: Settings,
    pub(crate) targets: Option<Targets>,
    pub(crate) subject: Option<Subject>,
    pub(crate) samples: u32,
    pub(crate) render_scale: Option<f32>,
    pub(crate) pacer: Pacer,
    pub(crate) last_shown: Option<Instant>,
    pub(crate) walks_rays: bool,
    #[cfg(feature = "egui")]
    pub(crate) overlay: sunlit_post::Overlay,
}

/// All that a view's samples depend on.
#[derive(Clone, PartialEq)]
pub(crate) struct Subject {
    pub revision: Revision,
    pub program: (Kernel, Tracer, Features),
    pub camera: layout::Camera,
    pub size: [u32; 2],
    pub seed: u32,
    pub bounces: u32,
    pub aov: u32,
    pub time: f32,
    pub debug_view: Option<DebugView>,
}

impl Subject {
    /// Whether every surface is lit alike in both.
    pub fn has_same_light(&self, other: &Self) -> bool {
        self.revision == other.revision && (self.bounces, self.time) == (other.bounces, other.time)
    }
}

/// A view's images.
pub(crate) struct Targets {
    pub device: vk::Device,
    /// The running mean, or in `realtime` the last frame.
    pub radiance: Image,
    pub rejected_samples: Buffer,
    pub display: Display,
    pub visibility: Option<VisibilityBuffer>,
    pub realtime: Option<Realtime>,
}

impl Targets {
    pub fn new(recorder: &mut Recorder, size: [u32; 2]) -> Result<Self> {
        let radiance =
            ImageDesc { name: "the view", size, format: vk::Format::R32G32B32A32_SFLOAT, role: ImageRole::Storage };
        Ok(Self {
            device: recorder.device().raw().handle(),
            radiance: Image::new(recorder, radiance)?,
            rejected_samples: Buffer::new(recorder.device(), "rejected samples", 4, Memory::Gpu)?,
            display: Display::new(recorder, size)?,
            visibility: None,
            realtime: None,
        })
    }
}

impl View {
    /// A view of this width and height, with default settings.
    pub fn new(size: [u32; 2]) -> Self {
        Self { settings: Settings { size, ..Settings::default() }, ..Self::default() }
    }

    /// The share of the width and the height that the last frame traced. It is below 1 only in `realtime`.
    pub fn render_scale(&self) -> f32 {
        self.render_scale.unwrap_or(1.0)
    }

    /// The samples in each pixel since the last change.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Throws its samples away. In `realtime`, call it when the camera cuts to another place.
    pub fn reset(&mut self) {
        (self.subject, self.samples) = (None, 0);
    }

    /// Blocks until the GPU has finished its frames.
    pub fn wait(&mut self) -> std::result::Result<(), crate::Error> {
        Ok(self.pacer.wait()?)
    }

    /// The GPU time of each pass of the last frame that has finished.
    pub fn pass_times(&self) -> &[PassTime] {
        &self.pacer.last_frame
    }

    /// The GPU time that its finished samples took, with denoising but without uploads, builds and tone mapping.
    pub fn sampling_milliseconds(&self) -> f64 {
        self.pacer.accumulation_milliseconds
    }

    /// Paints egui's tessellated output over every frame from now on.
    #[cfg(feature = "egui")]
    pub fn set_overlay(
        &mut self,
        primitives: Vec<egui::ClippedPrimitive>,
        textures: egui::TexturesDelta,
        pixels_per_point: f32,
    ) {
        self.overlay.set(primitives, textures, pixels_per_point);
    }

    /// For `sunlit bench`, and not part of the API: runs the ray walk instead of the mode.
    #[doc(hidden)]
    pub fn walk_rays(&mut self) {
        self.walks_rays = true;
    }
}
