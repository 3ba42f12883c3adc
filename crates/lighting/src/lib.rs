//! Environments, the sky, and the lists that shaders sample lights from.
//!
//! Internal to Sunlit.

mod bvh;
mod environment;
mod lamp;
mod lights;
mod sky;

pub use environment::GpuEnvironment;
pub use lamp::PlacedLight;
pub use lights::{Emitter, GpuLights};
