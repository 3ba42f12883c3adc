//! The structs and flags that Rust and GLSL share. The GLSL twin of each, by the same name, documents its fields.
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

mod geometry;
mod lights;
mod post;
mod raster;
mod ray_queries;
mod scene;

pub use geometry::*;
pub use lights::*;
pub use post::*;
pub use raster::*;
pub use ray_queries::*;
pub use scene::*;

type Address = u64;

/// Stands for no index.
pub const NONE: u32 = u32::MAX;

/// A struct's name, its size, and its fields' names and offsets.
pub type StructLayout = (&'static str, usize, &'static [(&'static str, usize)]);

/// What a test holds the SPIR-V to.
pub fn layouts() -> Vec<StructLayout> {
    [geometry::LAYOUTS, lights::LAYOUTS, post::LAYOUTS, ray_queries::LAYOUTS, raster::LAYOUTS, scene::LAYOUTS].concat()
}
