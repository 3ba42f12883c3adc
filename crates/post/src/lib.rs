//! From radiance to what is shown: exposure, bloom, tone mapping, grading, outlines, the game's effects, debug lines and the overlay.
//!
//! Internal to Sunlit.

mod bloom;
mod depth;
mod display;
mod effects;
mod exposure;
mod grade;
mod lines;
mod outline;
#[cfg(feature = "egui")]
mod overlay;

pub use depth::DepthBuffer;
pub use display::{DISPLAY_FORMAT, Display, DisplayMode, ToneMap, display_image};
pub use effects::{EffectChain, EffectInputs, PostEffect};
pub use exposure::{Exposure, ExposureLimits, Metering};
pub use lines::draw_lines;
pub use outline::draw_outlines;
#[cfg(feature = "egui")]
pub use overlay::Overlay;

/// The programs that draw triangles over the picture.
pub const GRAPHICS_PROGRAMS: &[sunlit_pipelines::Program] = &[
    lines::LINES,
    #[cfg(feature = "egui")]
    overlay::OVERLAY,
];
