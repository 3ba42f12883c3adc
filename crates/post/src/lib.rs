//! From radiance to what is shown: denoising, anti-aliasing, bloom, exposure, tone mapping, and the user interface on top.
//!
//! Internal to Sunlit.

mod bloom;
mod denoiser;
mod display;
#[cfg(feature = "egui")]
mod overlay;
mod pass;

pub use denoiser::{DebugView, Denoiser, Shot};
pub use display::{Display, Exposure, Look, ToneMap};
#[cfg(feature = "egui")]
pub use overlay::Overlay;
