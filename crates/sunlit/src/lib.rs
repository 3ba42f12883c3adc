//! Sunlit draws a `bevy_ecs` world with ray-traced light, on any Vulkan 1.3 device.
//!
//! Spawn entities with a [`MeshInstance`] or a [`Sphere`], lights and a [`Camera`]. A [`Renderer`] follows the
//! world and draws it into a [`View`], which can be shown in a window or read back as a [`Picture`].
//!
//! ```
//! use sunlit::prelude::*;
//!
//! let mut world = World::new();
//! world.insert_resource(Environment::Sky(Sky::default()));
//! world.spawn((MeshInstance::new(Geometry::plane(20.0, 20.0)?), Materials::new(Material::diffuse([0.5; 3]))));
//! world.spawn((Sphere::new(1.0), Materials::new(Material::glass(1.5)), Transform::from_xyz(0.0, 1.0, 0.0)));
//! world.spawn((Camera::default(), Transform::from_xyz(0.0, 2.0, 6.0).looking_at(Vec3::Y, Vec3::Y)));
//!
//! let mut renderer = Renderer::new(&Gpu::new(&GpuOptions::default())?)?;
//! let picture = renderer.render(&mut world, &mut View::new([64, 36]), 16)?;
//! assert!(picture.radiance().iter().all(|pixel| pixel.is_finite()));
//! # Ok::<(), sunlit::Error>(())
//! ```

mod batch;
mod camera;
mod changes;
mod error;
mod frame;
mod gpu;
mod loading;
mod mirror;
mod pacing;
mod picture;
mod rays;
mod realtime;
#[cfg(feature = "hot-reload")]
mod reload;
mod render_scale;
mod renderer;
mod settings;
mod view;

pub use bevy_transform::components::{GlobalTransform, Transform};
#[cfg(feature = "egui")]
pub use egui;
pub use error::Error;
pub use gpu::{DeviceInfo, Gpu, GpuOptions, Surface};
pub use loading::{Asset, LoadState, Loader, ModelInstance, ModelNodes};
pub use picture::Picture;
pub use rays::{LightMeter, Pending, Ray, RayHit};
#[cfg(feature = "hot-reload")]
pub use reload::HotReload;
pub use renderer::{FrameBudget, Renderer, SceneStats};
pub use settings::{Aov, Mode, Settings};
pub use sunlit_gltf_import::{GltfError, GltfOptions, load_gltf, load_gltf_with};
pub use sunlit_post::{DebugView, Exposure, ToneMap};
pub use sunlit_scene::{
    AlphaMode, AssetError, Bounds, Camera, CustomMaterial, Environment, EnvironmentMap, Filter, Geometry, Handle,
    Light, LightKind, Material, Materials, Mesh, MeshInstance, Model, Node, Projection, Sampler, Sky, Sphere, Texture,
    TextureBinding, TextureSlot, Visibility, Wrap,
};
pub use sunlit_scene::{AnimationClip, AnimationPlayer, Channel, ClipId, Interpolation, advance_animations};
pub use sunlit_scene::{JointSet, Layers, MorphTarget, MorphWeights, Skin};
pub use sunlit_shaders::{PackError, Tracer};
pub use sunlit_vulkan_core::{GpuError, PassTime, ValidationLog};
pub use view::View;
pub use {ash, bevy_ecs, glam};

/// What most programs need.
pub mod prelude {
    pub use bevy_ecs::entity::Entity;
    pub use bevy_ecs::hierarchy::ChildOf;
    pub use bevy_ecs::world::World;
    pub use glam::{Quat, Vec2, Vec3, Vec4};

    pub use crate::{
        AlphaMode, Camera, CustomMaterial, Environment, Geometry, Gpu, GpuOptions, Handle, Light, LightMeter, Material,
        Materials, Mesh, MeshInstance, Mode, Ray, Renderer, Sky, Sphere, Texture, TextureSlot, Tracer, Transform, View,
        Visibility, load_gltf,
    };
}
