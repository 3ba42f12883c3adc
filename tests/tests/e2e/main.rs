//! Real shaders on a real Vulkan device. One binary, so that the tests share the device.

mod agreement;
mod ambient;
mod animation;
mod appearance;
mod baking;
mod cameras;
mod changes;
mod closed_form;
#[cfg(feature = "shader-compiler")]
mod custom_materials;
mod data;
mod decals;
mod deformation;
mod denoising;
mod display;
mod examples;
mod exports;
mod finishing;
mod first_person;
mod fixed_step;
mod fog;
mod furnace;
mod game_art;
mod game_loop;
mod glass;
#[cfg(feature = "shader-compiler")]
mod images;
mod lens;
mod lifetimes;
mod light_cache;
mod lines_of_sight;
mod loading;
mod monitors;
mod motion;
mod numerics;
mod particles;
mod random_edits;
mod rays;
mod realtime;
#[cfg(feature = "shader-compiler")]
mod reload;
#[cfg(feature = "shader-compiler")]
mod samplers;
mod sky;
mod static_blas;
mod streaming;
mod surfaces;
mod textures;
mod tlas;
mod transparency;
mod views;
mod waves;
