use glam::{Vec2, Vec3};

use super::Address;

shared_constants! {
    QUERY_COLUMNS = 64;

    QUERY_CLOSEST_HIT = 0;
    QUERY_PICK = 1;
    QUERY_LINE_OF_SIGHT = 2;
}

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
        uv: Vec2,
        barycentrics: Vec2,
    }
}
