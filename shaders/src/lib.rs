//! Sunlit's GLSL, the SPIR-V compiled from it, and the data that Rust and GLSL share.
//!
//! Internal to Sunlit. `cargo xtask shaders` rewrites `builtin.pack` from `glsl/`.

mod features;
pub mod layout;
mod module;
mod set;
mod sources;
mod tracer;

pub use features::Features;
pub use module::{Module, ShaderStage};
pub use set::{Compiled, EffectShader, MaterialShader, PackError, ShaderSet};
pub use sources::{SOURCE_FOLDER, SOURCES, generated_constants, stable_hash};
pub use tracer::Tracer;
