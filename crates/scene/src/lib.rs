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
mod color_grade;
mod components;
mod custom_material;
#[doc(hidden)]
pub mod dds;
mod decal;
mod environment;
mod error;
mod extras;
mod fog_volume;
mod geometry;
mod handle;
mod layers;
mod life_curve;
mod light;
mod material;
mod mesh;
mod model;
mod morph;
mod names;
mod panorama;
mod particles;
pub mod removals;
mod skin;
mod sky;
pub mod spawning;
#[doc(hidden)]
pub mod srgb;
mod texture;
mod variants;

pub use animation::{
    AnimationClip, AnimationEvent, AnimationLayer, AnimationPlayer, Channel, ClipId, Interpolation, MaterialProperty,
    NodeProperty, PropertyKeys, RootMotion, advance_animations,
};
pub use appearance::{Emission, Outline, SeenBy, Tint};
pub use billboard::Billboard;
pub use bounds::Bounds;
pub use camera::{Camera, Projection};
pub use color_grade::ColorGrade;
pub use components::{Materials, MeshInstance, Sphere, Visibility};
pub use custom_material::{CustomMaterial, OwnVertices};
pub use decal::Decal;
pub use environment::{Environment, EnvironmentMap};
pub use error::AssetError;
pub use extras::{Extras, MeshExtras};
pub use fog_volume::{FogNoise, FogShape, FogVolume};
pub use geometry::{Geometry, JointSet};
pub use handle::{Handle, watch};
pub use layers::Layers;
pub use life_curve::LifeCurve;
pub use light::{Light, LightKind, ProjectedTexture};
pub use material::{AlphaMode, Material, TextureSlot};
pub use mesh::Mesh;
pub use model::{Model, Node};
pub use morph::{MorphTarget, SparseMorphTarget};
pub use names::find_named;
pub use particles::{EmitterShape, ParticleCollision, ParticleEmitter, ParticleShading};
pub use skin::{MorphWeights, Skin};
pub use sky::{Clouds, Sky};
pub use texture::{Filter, Sampler, Texture, TextureBinding, Wrap};
pub use variants::VariantMaterials;
