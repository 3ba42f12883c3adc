//! Sunlit's GLSL, the SPIR-V compiled from it, and the data that Rust and GLSL share.
//!
//! Internal to Sunlit. `cargo xtask shaders` rewrites `builtin.pack` from `glsl/`.

mod features;
mod geometry;
pub mod layout;
mod module;
mod post;
mod set;

pub use features::Features;
pub use geometry::GeometryShader;
pub use module::{Kernel, Module, ShaderStage, Tracer};
pub use post::PostShader;
pub use set::{Compiled, EffectShader, MaterialShader, PackError, ShaderSet};

/// Every GLSL file, by its path under `glsl/`.
pub const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));

/// Where `glsl/` was when this crate was built. Hot reload watches it if it is still there.
pub const SOURCE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/glsl");

/// The most levels that one of the `compute` tracer's BVHs may have. It sizes the shader's stack.
pub const MAX_BVH_LEVELS: usize = 26;

/// FNV-1a, which stays the same across platforms and compilers.
pub fn stable_hash(bytes: impl IntoIterator<Item = u8>) -> u64 {
    bytes.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
