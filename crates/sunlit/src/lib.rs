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
//!
//! | to draw into | use | feature |
//! |---|---|---|
//! | a window, with a loop and input | `GameLoop` | `window` |
//! | the game's own window | [`Surface`] and [`Renderer::present`] | |
//! | a `bevy_app` | `SunlitPlugin` | `bevy` |
//! | the game's own Vulkan images | [`Gpu::from_vulkan`] and [`Renderer::record`] | |
//! | memory | [`Renderer::draw`] and [`Renderer::read_pixels`] | |
//!
//! The other features are `hot-reload`, which links shaderc; `egui`; `gamepad`; `bake`; and `draco`, `ktx2`, `meshopt` and `webp` for glTF.

mod accumulation;
#[cfg(feature = "bake")]
mod bake;
#[doc(hidden)]
pub mod bench;
mod camera;
#[cfg(feature = "egui")]
mod canvas;
mod changes;
mod debounce;
mod debug_lines;
mod denoise;
mod error;
mod export;
mod fade;
#[doc(hidden)]
pub mod files;
mod fog;
mod frame;
mod frame_plan;
mod gpu;
mod gpu_scene;
mod hierarchy;
mod loading;
mod memory_pressure;
mod pending;
mod picture;
mod picture_files;
mod rays;
#[cfg(feature = "hot-reload")]
mod reload;
mod renderer;
#[cfg(any(feature = "bevy", feature = "window"))]
mod running;
mod screen;
mod settings;
#[cfg(feature = "hot-reload")]
mod shader_watch;
mod surface;
mod targets;
mod technique;
mod video;
mod view;
mod view_setup;
mod view_textures;

#[cfg(feature = "bake")]
pub use bake::{BakeOptions, BakedScene};
#[cfg(feature = "bevy")]
pub use bevy_app;
pub use bevy_transform::components::{GlobalTransform, Transform};
#[doc(hidden)]
pub use changes::for_each_changed;
pub use debug_lines::DebugLines;
pub use denoise::Denoiser;
#[cfg(feature = "egui")]
pub use egui;
pub use error::Error;
#[doc(hidden)]
pub use export::SharedPixels;
pub use export::{PixelFormat, Target};
pub use fade::{Fade, Falloff};
pub use fog::Fog;
pub use gpu::{DeviceInfo, Gpu, GpuOptions};
pub use gpu_scene::{FrameBudget, SceneStats};
pub use loading::{Asset, LoadState, Loader, ModelInstance, ModelNodes};
pub use pending::Pending;
pub use picture::Picture;
pub use rays::{LightMeter, Ray, RayHit};
#[cfg(feature = "hot-reload")]
pub use reload::HotReload;
pub use renderer::Renderer;
#[cfg(feature = "bevy")]
pub use running::SunlitPlugin;
#[cfg(any(feature = "bevy", feature = "window"))]
pub use running::Time;
#[cfg(feature = "window")]
pub use running::{Button, GameLoop, Gamepad, GamepadButton, Input, Interpolated, Ui, Window};
pub use settings::{Aov, Mode, Settings};
pub use sunlit_gltf_import::{GltfError, GltfOptions, SceneId, load_gltf, load_gltf_with};
pub use sunlit_post::{Exposure, ExposureLimits, PostEffect, ToneMap};
pub use sunlit_rt_renderer::{DebugView, Quality};
pub use sunlit_scene::{
    AlphaMode, AnimationClip, AnimationEvent, AnimationLayer, AnimationPlayer, AssetError, Billboard, Bounds, Camera,
    Channel, ClipId, Clouds, ColorGrade, CustomMaterial, Decal, Emission, EmitterShape, Environment, EnvironmentMap,
    Extras, Filter, FogNoise, FogShape, FogVolume, Geometry, Handle, Interpolation, JointSet, Layers, LifeCurve, Light,
    LightKind, Material, Materials, Mesh, MeshExtras, MeshInstance, Model, MorphTarget, MorphWeights, Node, Outline,
    OwnVertices, ParticleCollision, ParticleEmitter, ParticleShading, ProjectedTexture, Projection, RootMotion,
    Sampler, SeenBy, Skin, Sky, SparseMorphTarget, Sphere, Texture, TextureBinding, TextureSlot, Tint,
    VariantMaterials, Visibility, Wrap, advance_animations, find_named,
};
pub use sunlit_shaders::{PackError, Tracer};
pub use sunlit_vulkan_core::{DeviceNeeds, GpuError, PassTime, ValidationLog};
pub use surface::Surface;
pub use video::Video;
pub use view::View;
pub use {ash, bevy_ecs, glam, raw_window_handle};

/// What most programs need. It never grows, since a new name could clash with another glob's.
///
/// `bevy_ecs` is here so that `#[derive(Component)]` works without a dependency on it.
pub mod prelude {
    pub use bevy_ecs;
    pub use bevy_ecs::prelude::{
        ChildOf, Children, Commands, Component, Entity, IntoScheduleConfigs, Local, Mut, Name, Query, Res, ResMut,
        Resource, Single, With, Without, World,
    };
    #[cfg(feature = "window")]
    pub use egui::{Key, PointerButton};
    pub use glam::{Quat, Vec2, Vec3, Vec4};

    #[cfg(any(feature = "bevy", feature = "window"))]
    pub use crate::Time;
    pub use crate::{
        AlphaMode, AnimationPlayer, Billboard, Camera, CustomMaterial, DebugLines, Emission, Environment, Geometry,
        GlobalTransform, Gpu, GpuOptions, Handle, Layers, Light, LightMeter, Material, Materials, Mesh, MeshInstance,
        Mode, Ray, Renderer, SeenBy, Sky, Sphere, Texture, TextureSlot, Tint, Tracer, Transform, View, Visibility,
        load_gltf,
    };
    #[cfg(feature = "window")]
    pub use crate::{GameLoop, Input, Ui, Window};
}
