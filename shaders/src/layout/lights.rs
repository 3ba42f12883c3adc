use glam::Vec3;

use super::Address;

shared_constants! {
    /// The directions that a corner of the ambient grid tells apart.
    AMBIENT_FACES = 6;
    /// The values that each of them sums.
    AMBIENT_SUMS = 6;
    /// Those that a whole view sums.
    AMBIENT_VIEW_SUMS = 3;
}

shared_structs! {
    Lamp {
        position: Vec3,
        size: f32,
        direction: Vec3,
        inverse_range: f32,
        intensity: Vec3,
        probability: f32,
        cone_scale: f32,
        cone_offset: f32,
        spread: f32,
        pattern: u32,
        right: Vec3,
        pattern_scale: f32,
    }
    LightNode {
        center: Vec3,
        radius: f32,
        axis: Vec3,
        cos_spread: f32,
        intensity: f32,
        cos_falloff: f32,
        inverse_range: f32,
        is_two_sided: u32,
        key: u32,
        next: u32,
        instance: u32,
        index: u32,
    }
    Lights {
        lamps: Address,
        nodes: Address,
        emitter_nodes: Address,
        sun_count: u32,
        lamp_count: u32,
        node_count: u32,
        emitter_count: u32,
        emitter_root: u32,
        environment_probability: f32,
        bvh_probability: f32,
        has_sized_lamps: u32,
    }
    Environment {
        texels: Address,
        cdfs: Address,
        ambient: Address,
        size: [u32; 2],
        scale: Vec3,
        turns: f32,
    }
    AmbientFace {
        light: [u32; 2],
        confidence: f32,
    }
    AmbientGrid {
        keys: Address,
        faces: Address,
        coarsening: Address,
        bucket_mask: u32,
        padding: u32,
    }
    AmbientJob {
        sums: Address,
        view_sums: Address,
        max_bounce: Address,
        first_probe: u32,
        kept: f32,
        max_coarsening_step: f32,
        padding: u32,
    }
    PrefilterJob {
        map: Environment,
        layers: Address,
    }
}
