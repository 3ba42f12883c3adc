use glam::Vec2;

use super::Address;

shared_structs! {
    MeterJob {
        stops: Address,
        source: u32,
        adaptation: f32,
    }
    ToneMapJob {
        metered: Address,
        source: u32,
        target: u32,
        is_metered: u32,
        stops: f32,
        curve: u32,
        is_signed: u32,
    }
    OverlayJob {
        vertices: Address,
        size: Vec2,
        image: u32,
        sampler_index: u32,
    }
}
