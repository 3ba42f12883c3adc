//! Bindless textures and samplers, the material table, and the tables that the BSDF reads.
//!
//! Internal to Sunlit.

mod albedo_tables;
mod camera_media;
mod compress;
mod encode;
mod encoding;
mod mips;
mod opacity_map;
mod samplers;
mod store;
mod texture_upload;
mod textures;

pub use albedo_tables::AlbedoTables;
pub use camera_media::CameraMedia;
pub use encode::{Coverage, MaterialTraits};
pub use opacity_map::{AlphaTable, opacity_key, opacity_map};
pub use store::{MaterialStore, MaterialTables};
pub use textures::{Fidelity, TextureLoad};
