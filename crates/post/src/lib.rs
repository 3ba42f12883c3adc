//! From radiance to what is shown: denoising, anti-aliasing, bloom, exposure, tone mapping, the game's effects, and
//! debug lines and the user interface on top.
//!
//! Internal to Sunlit.

mod bloom;
mod denoiser;
mod display;
mod effects;
mod lines;
#[cfg(feature = "egui")]
mod overlay;
mod pass;

pub use denoiser::{DebugView, Denoiser, FrameParameters};
pub use display::{Display, DisplayMode, Exposure, ToneMap};
pub use effects::{EffectChain, PostEffect};
pub use lines::draw_lines;
#[cfg(feature = "egui")]
pub use overlay::Overlay;
pub use pass::{FLOATS, launch, storage_image};
