//! The structs and constants that Rust and GLSL share.
//!
//! Each struct has a GLSL twin of the same name, which documents its fields. The constants are defined only here, and
//! reach GLSL through `generated/constants.glsl`.
#![allow(missing_docs)]

macro_rules! shared_structs {
    ($($name:ident { $($field:ident: $kind:ty,)* })*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub struct $name { $(pub $field: $kind,)* }
        )*

        pub(super) const LAYOUTS: &[super::StructLayout] = &[$(
            (stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*]),
        )*];
    };
}

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: u32 = $value;)*

        pub(super) const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name),)*];
    };
}

mod bake;
mod clock;
mod effects;
mod geometry;
mod light_cache;
mod lights;
mod material;
mod post;
mod raster;
mod ray_queries;
mod realtime;
mod scene;

pub use bake::*;
pub use clock::*;
pub use effects::*;
pub use geometry::*;
pub use light_cache::*;
pub use lights::*;
pub use material::*;
pub use post::*;
pub use raster::*;
pub use ray_queries::*;
pub use realtime::*;
pub use scene::*;

type Address = u64;

/// A struct's name, its size, and its fields' names and offsets.
pub type StructLayout = (&'static str, usize, &'static [(&'static str, usize)]);

/// What a test holds the SPIR-V to.
pub fn layouts() -> Vec<StructLayout> {
    [
        bake::LAYOUTS,
        clock::LAYOUTS,
        effects::LAYOUTS,
        material::LAYOUTS,
        realtime::LAYOUTS,
        geometry::LAYOUTS,
        lights::LAYOUTS,
        post::LAYOUTS,
        light_cache::LAYOUTS,
        ray_queries::LAYOUTS,
        raster::LAYOUTS,
        scene::LAYOUTS,
    ]
    .concat()
}

pub(crate) fn constants() -> impl Iterator<Item = (&'static str, u32)> {
    [
        bake::CONSTANTS,
        clock::CONSTANTS,
        effects::CONSTANTS,
        geometry::CONSTANTS,
        lights::CONSTANTS,
        material::CONSTANTS,
        post::CONSTANTS,
        light_cache::CONSTANTS,
        ray_queries::CONSTANTS,
        realtime::CONSTANTS,
        scene::CONSTANTS,
    ]
    .concat()
    .into_iter()
}
