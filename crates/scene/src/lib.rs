//! What Sunlit draws, as plain data and ECS components. Nothing here touches Vulkan.
//!
//! Internal to Sunlit: games use these types through the `sunlit` crate.

mod animation;
mod appearance;
mod billboard;
mod bounds;
mod camera;
mod components;
mod deformation;
mod environment;
mod error;
mod geometry;
mod handle;
mod layers;
mod light;
mod material;
mod mesh;
mod model;
mod names;
mod primitives;
pub mod removals;
mod skin;
pub mod spawning;
mod tangents;
mod texture;

pub use animation::{AnimationClip, AnimationPlayer, Channel, ClipId, Interpolation, advance_animations};
pub use appearance::{Emission, SeenBy, Tint};
pub use billboard::Billboard;
pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use components::{Materials, MeshInstance, Sphere, Visibility};
pub use deformation::{JointSet, MorphTarget};
pub use environment::{Environment, EnvironmentMap, Sky};
pub use error::AssetError;
pub use geometry::Geometry;
pub use handle::{Handle, watch};
pub use layers::Layers;
pub use light::{Light, LightKind};
pub use material::{AlphaMode, CustomMaterial, Material, TextureSlot};
pub use mesh::Mesh;
pub use model::{Model, Node};
pub use names::find_named;
pub use skin::{MorphWeights, Skin};
pub use texture::{Filter, Sampler, Texture, TextureBinding, Wrap};
