//! From radiance to what is shown: exposure, tone mapping, and the user interface on top.
//!
//! Internal to Sunlit.

mod display;
#[cfg(feature = "egui")]
mod overlay;

pub use display::{Display, Exposure, Look, ToneMap};
#[cfg(feature = "egui")]
pub use overlay::Overlay;
