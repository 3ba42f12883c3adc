use glam::Vec3;

use super::Address;

pub const QUERY_COLUMNS: u32 = 64;

pub const QUERY_CLOSEST_HIT: u32 = 0;
pub const QUERY_PICK: u32 = 1;
pub const QUERY_LINE_OF_SIGHT: u32 = 2;

shared_structs! {
    RayQuery {
        origin: Vec3,
        reach: f32,
        direction: Vec3,
        layers: u32,
    }
    RayQueryJob {
        queries: Address,
        results: Address,
        entities: Address,
        threads: u32,
        samples: u32,
        kind: u32,
        padding: u32,
    }
    RayResult {
        entity: u64,
        geometry: u32,
        triangle: u32,
        position: Vec3,
        distance: f32,
        normal: Vec3,
        is_front: u32,
    }
}
