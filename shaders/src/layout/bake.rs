use glam::{Vec2, Vec3};

use super::Address;

shared_constants! {
    BAKE_ROW = 64;
}

shared_structs! {
    BakePoint {
        instance: u32,
        geometry: u32,
        triangle: u32,
        is_back: u32,
        coordinates: Vec2,
        across: Vec2,
        down: Vec2,
        width: f32,
    }
    BakeMean {
        light: Vec3,
        albedo: Vec3,
        emission: Vec3,
        alpha: f32,
    }
    BakeJob {
        points: Address,
        means: Address,
        count: u32,
        first: u32,
    }
}
