use glam::Vec3;

use super::Address;

shared_constants! {
    /// The directions that a corner of the ambient grid tells apart.
    AMBIENT_FACES = 6;
    /// The values that each of them sums.
    AMBIENT_SUMS = 6;
    /// Those that tell how bright and how noisy a set of probes is.
    AMBIENT_TALLY_SUMS = 3;
    /// The points from which a corner tells the sides of a wall apart.
    AMBIENT_LOOKOUTS = 6;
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
    AmbientSides {
        lookouts: [Vec3; AMBIENT_LOOKOUTS as usize],
        lights: [f32; AMBIENT_LOOKOUTS as usize],
        used: u32,
        darkest: u32,
        brightest: u32,
        parting: f32,
        candidate: u32,
    }
    AmbientProbe {
        position: Vec3,
        normal: u32,
        bounce: Vec3,
        sky: f32,
        open_sky: f32,
        axis: u32,
        overlook: f32,
    }
    AmbientGrid {
        keys: Address,
        faces: Address,
        sides: Address,
        coarsening: Address,
        bucket_mask: u32,
        padding: u32,
    }
    AmbientJob {
        probes: Address,
        vantages: Address,
        sums: Address,
        overlooks: Address,
        tallies: Address,
        view_tally: Address,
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
