use glam::Vec3;

use super::{Address, Clock};

shared_constants! {
    PREVIOUS_IS_OLD = 0;
    PREVIOUS_IS_NEW = 1;
    PREVIOUS_IS_KEPT = 2;
    PREVIOUS_IS_REST = 3;

    /// The most levels that a BVH of the `compute` tracer may have. It sizes the shader's stack.
    MAX_BVH_LEVELS = 26;
}

shared_structs! {
    JobList {
        jobs: Address,
        instances: Address,
        listed_slots: Address,
        shapes: Address,
        step: u32,
        listed: u32,
        static_origin: Vec3,
        static_shape: u32,
    }
    EraseJob {
        words: Address,
        leaf_bits: Address,
        node_count: u32,
        instance_count: u32,
    }
    DeformJob {
        rest_positions: Address,
        rest_directions: Address,
        influences: Address,
        deltas: Address,
        positions: Address,
        directions: Address,
        previous_positions: Address,
        joints: Address,
        morphs: Address,
        vertex_count: u32,
        part_flags: u32,
        joint_sets: u32,
        joint_count: u32,
        morph_count: u32,
        target_count: u32,
        deltas_per_vertex: u32,
        previous: u32,
        uvs: Address,
        colors: Address,
        world_from_object: [[f32; 4]; 3],
        material: u32,
        custom: u32,
        time: Clock,
        reach: f32,
        nearby: f32,
    }
    BvhGeometry {
        positions: Address,
        triangles: Address,
        first_item: u32,
        is_opaque: u32,
    }
    BvhJob {
        words: Address,
        counts: Address,
        inner_nodes: Address,
        items: Address,
        boxes: Address,
        geometries: Address,
        extent: Address,
        keys: Address,
        ranges: Address,
        geometry_count: u32,
        leaf_count: u32,
        max_nodes: u32,
        levels: u32,
        sorted_start: u32,
        padding: u32,
    }
}
