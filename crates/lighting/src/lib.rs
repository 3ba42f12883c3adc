//! Environments, the sky, and the lists that shaders sample lights from.
//!
//! Internal to Sunlit.

mod environment;
mod lamp;
mod lights;
mod sky;
mod bvh;

pub use environment::GpuEnvironment;
pub use lamp::PlacedLight;
pub use lights::{Emitter, GpuLights};
