use glam::{Vec2, Vec3};

use super::{Address, Environment, Lights};

pub const INSTANCE_SPHERE: u32 = 1;
pub const INSTANCE_MIRRORED: u32 = 2;
pub const INSTANCE_SHOWN: u32 = 4;
pub const INSTANCE_TINTED: u32 = 8;
pub const INSTANCE_GENERATION: u32 = 0xffff_0000;

pub const MASK_CAMERA: u32 = 1;
pub const MASK_SHADOW: u32 = 2;
pub const MASK_BOUNCE: u32 = 4;
pub const MASK_NOT_RASTERIZED: u32 = 8;
/// For ray queries, the first three are repeated this many bits higher.
pub const MASK_QUERY_SHIFT: u32 = 4;
pub const MASK_GAME: u32 = 0x80;
pub const SHAPE_SPHERE: u32 = 0x100;
pub const SHAPE_ALL_OPAQUE: u32 = 0x200;
pub const SHAPE_NONE_OPAQUE: u32 = 0x400;
pub const SHAPE_POSED: u32 = 0x800;

pub const PART_NORMALS: u32 = 1;
pub const PART_TANGENTS: u32 = 2;
pub const PART_COLORS: u32 = 4;
pub const PART_POSED: u32 = 8;

pub const MATERIAL_DOUBLE_SIDED: u32 = 1;
pub const MATERIAL_MASK: u32 = 2;
pub const MATERIAL_BLEND: u32 = 4;
pub const MATERIAL_GLASS: u32 = 8;
pub const MATERIAL_VOLUME: u32 = 16;
pub const MATERIAL_UNLIT: u32 = 32;
pub const MATERIAL_NEEDS_TANGENTS: u32 = 64;

shared_structs! {
    Instance {
        world_from_object: [[f32; 4]; 3],
        first_part: u32,
        shape: u32,
        first_emitter: u32,
        flags: u32,
    }
    Tint {
        color: Vec3,
        alpha: f32,
        emission: Vec3,
        padding: u32,
    }
    Shape {
        center: Vec3,
        part_count: u32,
        reach: Vec3,
        flags: u32,
        structure: Address,
        layers: u32,
        padding: u32,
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
        previous_positions: Address,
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
        lod_bias: f32,
        padding: u32,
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
    Fog {
        color: Vec3,
        density: f32,
        base: f32,
        thinning: f32,
    }
    Frame {
        instances: Address,
        previous_instances: Address,
        tints: Address,
        shapes: Address,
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
        fog: Fog,
        seed: u32,
        bounces: u32,
        aov: u32,
        time: f32,
        previous_count: u32,
        padding: u32,
    }
    Launch {
        job: Address,
        jitter: Vec2,
        target: u32,
        visibility: u32,
        sample_index: u32,
        first_row: u32,
        end_row: u32,
        padding: u32,
    }
    DepthJob {
        previous_camera: Camera,
    }
    TableJob {
        entries: Address,
        first: u32,
        count: u32,
    }
}
