//! Bindless textures and samplers, the material table, and the tables that the BSDF reads.
//!
//! Internal to Sunlit.

mod albedo_tables;
mod camera_media;
mod cutout_mips;
mod encode;
mod store;
mod textures;

pub use albedo_tables::AlbedoTables;
pub use camera_media::CameraMedia;
pub use encode::{Coverage, MaterialTraits};
pub use store::{MaterialStore, MaterialTables};
