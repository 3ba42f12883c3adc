//! The scenes of the demos and of the materials guide, all made by code.
//!
//! Internal to Sunlit. It uses only the public API.

mod craft;
mod demos;
mod motion;
pub mod swatches;

pub use demos::DEMOS;
pub use motion::animate;
use sunlit::prelude::*;
use sunlit::{Error, Settings};

/// The large demos at any size, for benchmarks. [`animate`] poses them.
pub mod workloads {
    pub use crate::demos::crowd::crowd;
    pub use crate::demos::lake::grass;
    pub use crate::demos::lights::lights;
    pub use crate::demos::swarm::swarm;
}

/// Where a demo's camera starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The camera's position.
    pub eye: Vec3,
    /// What it looks at, and orbits around.
    pub target: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

/// A scene that comes with Sunlit.
pub struct Demo {
    /// As the command line takes it.
    pub name: &'static str,
    /// One line on what it shows.
    pub about: &'static str,
    /// The tracer that it starts on, where the device has it.
    pub tracer: Option<Tracer>,
    /// Sets its mode and whatever else it needs.
    pub configure: fn(&mut Settings),
    /// Spawns everything but the camera.
    pub spawn: fn(&mut World) -> Result<Viewpoint, Error>,
}
