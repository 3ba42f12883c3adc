use std::fmt;
use std::time::Duration;

use bevy_ecs::entity::Entity;
use sunlit_shaders::layout;

use crate::{DebugView, Exposure, ExposureLimits, Fade, Fog, Quality, ToneMap};

/// What is drawn.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// view.settings.mode = Mode::Raster;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// Progressive, unbiased path tracing.
    #[default]
    Path,
    /// A few rays in each pixel and frame, denoised: global illumination in motion.
    Realtime,
    /// Direct light with hard shadows, plus mirror and glass bounces. Free of noise.
    Reflect,
    /// Rasterized visibility, direct light with traced shadows, and ambient light. The cheapest.
    Raster,
}

impl fmt::Display for Mode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Path => "path",
            Self::Realtime => "realtime",
            Self::Reflect => "reflect",
            Self::Raster => "raster",
        })
    }
}

/// Which quantity a view holds. All but the first are of the first surface, and 0 where there is none.
///
/// Albedo, normal and position are the pixel's mean. The others are taken at its centre, and never mixed at edges.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// view.settings.aov = Aov::Albedo;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Aov {
    /// Radiance.
    #[default]
    Color = layout::AOV_COLOR as isize,
    /// Base colour: factor, texture and vertex colour.
    Albedo = layout::AOV_ALBEDO as isize,
    /// The world-space normal, normal-mapped and turned to the viewer's side.
    Normal = layout::AOV_NORMAL as isize,
    /// The world-space position.
    Position = layout::AOV_POSITION as isize,
    /// The metres along the camera's axis, in each channel.
    Depth = layout::AOV_DEPTH as isize,
    /// One more than the entity's index, in each channel. [`Picture::entities`](crate::Picture::entities) reads it.
    Entity = layout::AOV_ENTITY as isize,
    /// The pixels moved right and down since the view's last frame. The sky moves too, when the camera turns.
    Motion = layout::AOV_MOTION as isize,
}

impl Aov {
    /// Whether samples add nothing to it.
    pub fn is_exact(self) -> bool {
        matches!(self, Self::Depth | Self::Entity | Self::Motion)
    }
}

/// How a [`View`](crate::View) is drawn. A change that affects radiance restarts accumulation.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut view = View::default();
/// (view.settings.mode, view.settings.bounces) = (Mode::Reflect, 4);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Width and height in pixels. [`present`](crate::Renderer::present) sets it from `area`.
    pub size: [u32; 2],
    /// Its place in a window: left, top, width and height, as fractions of the window's. All of it by default.
    pub area: [f32; 4],
    /// The camera's entity. By default, the camera with the lowest entity index that does not draw into a texture.
    pub camera: Option<Entity>,
    /// What is drawn.
    pub mode: Mode,
    /// Which quantity is drawn.
    pub aov: Aov,
    /// Scattering events: 0 shows only emitters and the environment, 1 is direct light.
    /// The default is [`UNLIMITED_BOUNCES`](Self::UNLIMITED_BOUNCES).
    pub bounces: u32,
    /// Picks the noise.
    pub seed: u32,
    /// Samples added by each frame. In `reflect` and `raster` they only smooth edges and soft shadows.
    /// In `realtime` each is a whole frame, of which the last is shown.
    pub samples_per_frame: u32,
    /// Accumulation rests at this many samples.
    pub most_samples: u32,
    /// The seconds that particles, fog and clouds move by, and that custom materials and post effects read as their `time`.
    /// A game that runs for hours sets it with [`View::set_time`](crate::View::set_time).
    pub time: f32,
    /// Haze between the camera and what it sees.
    pub fog: Option<Fog>,
    /// Fades what the camera sees with its distance, and leaves the sky.
    pub fade: Option<Fade>,
    /// Whether frames also find depth and motion for [`read_pixels`](crate::Renderer::read_pixels), at a ray a pixel.
    pub depth: bool,
    /// Leaves out the environment where the camera sees it straight ahead. It still gives light, and shows in mirrors.
    /// [`Radiance16`](crate::PixelFormat::Radiance16) and EXR then have premultiplied alpha, and 8-bit pictures straight alpha.
    pub transparent: bool,
    /// How bright the shown picture is.
    pub exposure: Exposure,
    /// How far automatic exposure goes.
    pub exposure_limits: ExposureLimits,
    /// How it is fitted to a display.
    pub tone_map: ToneMap,
    /// The fraction of the shown light that is spread into glare, from 0, the default, to 1. A lens spreads about 0.04.
    pub bloom: f32,
    /// In `realtime`, the fraction of a frame that the shutter is open for, from 0, the default, to 1. Films have 0.5.
    pub motion_blur: f32,
    /// In `realtime`, the fraction of the width and the height that is traced, from 0.25 to 1. The rest is upscaled.
    pub render_scale: f32,
    /// In `realtime`, how many rays each traced pixel gets.
    pub quality: Quality,
    /// In `realtime`, the GPU time that a frame may take. The scale and the quality fall as far as that needs.
    pub target_frame_time: Option<Duration>,
    /// In `realtime`, what is shown in place of the picture.
    pub debug_view: Option<DebugView>,
}

impl Settings {
    /// From this many [`bounces`](Self::bounces) on, each mode ends its rays in its own way: `path` by Russian
    /// roulette, `realtime` in its cache of bounce light, and `reflect` after 12 reflections.
    pub const UNLIMITED_BOUNCES: u32 = layout::UNLIMITED_BOUNCES;

    /// An AOV has no noise to remove, so `realtime` draws it as `path` does.
    pub(crate) fn drawn_mode(&self) -> Mode {
        let needs_film_only = self.aov.is_exact() || (self.mode == Mode::Realtime && self.aov != Aov::Color);
        if needs_film_only { Mode::Path } else { self.mode }
    }

    pub(crate) fn needs_ambient_light(&self) -> bool {
        matches!(self.mode, Mode::Reflect | Mode::Raster) && self.aov == Aov::Color && self.bounces > 0
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            area: [0.0, 0.0, 1.0, 1.0],
            camera: None,
            mode: Mode::default(),
            aov: Aov::default(),
            bounces: Self::UNLIMITED_BOUNCES,
            seed: 0,
            samples_per_frame: 1,
            most_samples: 1 << 20,
            time: 0.0,
            fog: None,
            fade: None,
            depth: false,
            transparent: false,
            exposure: Exposure::default(),
            exposure_limits: ExposureLimits::default(),
            tone_map: ToneMap::default(),
            bloom: 0.0,
            motion_blur: 0.0,
            render_scale: 1.0,
            quality: Quality::default(),
            target_frame_time: None,
            debug_view: None,
        }
    }
}
