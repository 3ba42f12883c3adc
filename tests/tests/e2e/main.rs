//! Real shaders on a real Vulkan device. One binary, so that the tests share the device.

mod agreement;
mod ambient;
mod animation;
mod appearance;
mod cameras;
mod changes;
mod closed_form;
#[cfg(feature = "shader-compiler")]
mod custom_materials;
mod deformation;
mod display;
mod examples;
mod exports;
mod finishing;
mod furnace;
mod game_art;
mod game_loop;
mod glass;
#[cfg(feature = "shader-compiler")]
mod images;
mod lifetimes;
mod light_cache;
mod loading;
mod motion;
mod numerics;
mod random_edits;
mod rays;
mod realtime;
#[cfg(feature = "shader-compiler")]
mod reload;
#[cfg(feature = "shader-compiler")]
mod samplers;
mod static_blas;
mod streaming;
mod surfaces;
mod textures;
mod tlas;
mod views;
