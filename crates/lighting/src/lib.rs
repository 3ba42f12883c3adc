//! Environments, the sky, ambient light, the light in fog, and the lists that shaders sample lights from.
//!
//! Internal to Sunlit.

mod air;
mod ambient;
mod atmosphere;
mod bvh;
mod cone;
mod emission;
mod emission_map;
mod environment;
mod environment_map;
mod lamp;
mod lights;
mod sky;
mod topology;

pub use air::{AirFrame, AirLight, FogExtent};
pub use ambient::AmbientGrid;
pub use cone::Cone;
pub use emission::EmissionDistribution;
pub use emission_map::{EmissionMap, MappedEmission};
pub use environment::GpuEnvironment;
pub use lamp::{Pattern, PlacedLight};
pub use lights::{Emitter, GpuLights, LightChanges};
