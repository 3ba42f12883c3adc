//! What Sunlit draws, as plain data and ECS components. Nothing here touches Vulkan.
//!
//! Internal to Sunlit: games use these types through the `sunlit` crate.

mod animation;
mod appearance;
pub mod background;
mod billboard;
#[doc(hidden)]
pub mod blocks;
mod bounds;
mod camera;
mod components;
#[doc(hidden)]
pub mod dds;
mod environment;
mod error;
mod extras;
mod geometry;
mod handle;
mod layers;
mod light;
mod material;
mod mesh;
mod model;
mod morph;
mod names;
mod panorama;
pub mod removals;
mod skin;
pub mod spawning;
#[doc(hidden)]
pub mod srgb;
mod texture;
mod variants;

pub use animation::{
    AnimationClip, AnimationPlayer, Channel, ClipId, Interpolation, MaterialProperty, NodeProperty, PropertyKeys,
    advance_animations,
};
pub use appearance::{Emission, SeenBy, Tint};
pub use billboard::Billboard;
pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use components::{Materials, MeshInstance, Sphere, Visibility};
pub use environment::{Environment, EnvironmentMap, Sky};
pub use error::AssetError;
pub use extras::{Extras, MeshExtras};
pub use geometry::{Geometry, JointSet};
pub use handle::{Handle, watch};
pub use layers::Layers;
pub use light::{Light, LightKind};
pub use material::{AlphaMode, CustomMaterial, Material, TextureSlot};
pub use mesh::Mesh;
pub use model::{Model, Node};
pub use morph::{MorphTarget, SparseMorphTarget};
pub use names::find_named;
pub use skin::{MorphWeights, Skin};
pub use texture::{Filter, Sampler, Texture, TextureBinding, Wrap};
pub use variants::VariantMaterials;
