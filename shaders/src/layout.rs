//! The structs and flags that Rust and GLSL share. The GLSL twin of each, by the same name, documents its fields.
#![allow(missing_docs)]

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

type Address = u64;

/// Stands for no index.
pub const NONE: u32 = u32::MAX;

pub const INSTANCE_SPHERE: u32 = 1;
pub const INSTANCE_MIRRORED: u32 = 2;

pub const PART_NORMALS: u32 = 1;
pub const PART_TANGENTS: u32 = 2;
pub const PART_COLORS: u32 = 4;

pub const MATERIAL_DOUBLE_SIDED: u32 = 1;
pub const MATERIAL_MASK: u32 = 2;
pub const MATERIAL_BLEND: u32 = 4;
pub const MATERIAL_GLASS: u32 = 8;
pub const MATERIAL_VOLUME: u32 = 16;
pub const MATERIAL_UNLIT: u32 = 32;
pub const MATERIAL_NEEDS_TANGENTS: u32 = 64;

/// A struct's name, its size, and its fields' names and offsets.
pub type StructLayout = (&'static str, usize, &'static [(&'static str, usize)]);

macro_rules! shared_structs {
    ($($name:ident { $($field:ident: $kind:ty,)* })*) => {
        $(
            #[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
            #[repr(C)]
            pub struct $name { $(pub $field: $kind,)* }
        )*

        /// What a test holds the SPIR-V to.
        pub const LAYOUTS: &[StructLayout] = &[$(
            (stringify!($name), size_of::<$name>(), &[$((stringify!($field), std::mem::offset_of!($name, $field)),)*]),
        )*];
    };
}

shared_structs! {
    Instance {
        world_from_object: [[f32; 4]; 3],
        first_part: u32,
        part_count: u32,
        first_emitter: u32,
        flags: u32,
    }
    Part {
        positions: Address,
        triangles: Address,
        directions: Address,
        uvs: Address,
        colors: Address,
        area_cdf: Address,
        material: u32,
        flags: u32,
        vertex_count: u32,
        uv_sets: u32,
        triangle_count: u32,
        emitter: u32,
        padding: [u32; 2],
    }
    Material {
        base_color: Vec3,
        alpha: f32,
        emission: Vec3,
        flags: u32,
        metallic: f32,
        roughness: f32,
        specular: f32,
        ior: f32,
        specular_color: Vec3,
        normal_scale: f32,
        first_slot: u32,
        slot_count: u32,
        alpha_slot: u32,
        emission_slot: u32,
        alpha_cutoff: f32,
        custom: u32,
        tangent_uv_set: u32,
        occlusion_strength: f32,
        absorption: Vec3,
        transmission: f32,
        sheen_color: Vec3,
        sheen_roughness: f32,
        clearcoat: f32,
        clearcoat_roughness: f32,
        clearcoat_normal_scale: f32,
        anisotropy: f32,
        anisotropy_direction: Vec2,
        iridescence_thickness: Vec2,
        iridescence: f32,
        iridescence_ior: f32,
        padding: [u32; 2],
        params: [[f32; 4]; 4],
    }
    Slot {
        u_from_uv: Vec3,
        image: u32,
        v_from_uv: Vec3,
        sampler_index: u32,
        role: u32,
        uv_set: u32,
        level_offset: f32,
        padding: u32,
    }
    Lamp {
        position: Vec3,
        size: f32,
        direction: Vec3,
        inverse_range: f32,
        intensity: Vec3,
        chance: f32,
        cone_scale: f32,
        cone_offset: f32,
        padding: [u32; 2],
    }
    LightNode {
        center: Vec3,
        radius: f32,
        intensity: f32,
        parent: u32,
        next: u32,
        instance: u32,
        index: u32,
        padding: [u32; 3],
    }
    Lights {
        lamps: Address,
        nodes: Address,
        emitter_nodes: Address,
        brightest_emitters: Address,
        sun_count: u32,
        lamp_count: u32,
        node_count: u32,
        brightest_count: u32,
        environment_chance: f32,
        tree_chance: f32,
        has_sized_lamps: u32,
        padding: u32,
    }
    Environment {
        texels: Address,
        cdfs: Address,
        ambient: Address,
        size: [u32; 2],
        scale: Vec3,
        turns: f32,
    }
    Camera {
        position: Vec3,
        is_orthographic: u32,
        right: Vec3,
        near: f32,
        up: Vec3,
        far: f32,
        forward: Vec3,
        aperture: f32,
        half_extent: Vec2,
        focus_distance: f32,
        pixel_size: f32,
    }
    Frame {
        instances: Address,
        parts: Address,
        materials: Address,
        slots: Address,
        tlas: Address,
        albedo_tables: Address,
        rejected_samples: Address,
        size: [u32; 2],
        lights: Lights,
        environment: Environment,
        camera: Camera,
        seed: u32,
        bounces: u32,
        aov: u32,
        time: f32,
    }
    Launch {
        drawn: Address,
        jitter: Vec2,
        target: u32,
        visibility: u32,
        sample_index: u32,
        first_row: u32,
        end_row: u32,
        padding: u32,
    }
    TableJob {
        entries: Address,
        first: u32,
        count: u32,
    }
    PrefilterJob {
        map: Environment,
        layers: Address,
    }
    Drawable {
        center: Vec3,
        draw: u32,
        reach: Vec3,
        padding: u32,
    }
    DrawCommand {
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    }
    CullJob {
        drawables: Address,
        commands: Address,
        drawn: Address,
        instance_count: u32,
        row_length: u32,
    }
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
