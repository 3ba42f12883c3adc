use glam::{Vec2, Vec3};

shared_constants! {
    MATERIAL_DOUBLE_SIDED = 1;
    MATERIAL_MASK = 2;
    MATERIAL_BLEND = 4;
    MATERIAL_GLASS = 8;
    MATERIAL_VOLUME = 16;
    MATERIAL_UNLIT = 32;
    MATERIAL_NEEDS_TANGENTS = 64;
    MATERIAL_ADDITIVE = 128;

    // What a slot's texture does.
    ROLE_BASE_COLOR = 0;
    ROLE_METALLIC_ROUGHNESS = 1;
    ROLE_NORMAL = 2;
    ROLE_OCCLUSION = 3;
    ROLE_SPECULAR = 4;
    ROLE_SPECULAR_COLOR = 5;
    ROLE_SPECULAR_GLOSSINESS = 6;
    ROLE_TRANSMISSION = 7;
    ROLE_CLEARCOAT = 8;
    ROLE_CLEARCOAT_ROUGHNESS = 9;
    ROLE_CLEARCOAT_NORMAL = 10;
    ROLE_SHEEN_COLOR = 11;
    ROLE_SHEEN_ROUGHNESS = 12;
    ROLE_ANISOTROPY = 13;
    ROLE_IRIDESCENCE = 14;
    ROLE_IRIDESCENCE_THICKNESS = 15;
    ROLE_DIFFUSE_TRANSMISSION = 16;
    ROLE_DIFFUSE_TRANSMISSION_COLOR = 17;
    /// This and the following are read on their own, and come after the others.
    ROLE_EMISSION = 18;
    ROLE_CUSTOM_COLOR = 0x100;
    ROLE_CUSTOM_DATA = 0x200;

    // The albedo tables: square slices, by the view's cosine and by roughness.
    FINE_SIDE = 32;
    COARSE_SIDE = 16;
    COARSE_SLICE = COARSE_SIDE * COARSE_SIDE;
    /// Steps of refractive contrast, for entering and again for leaving.
    GLASS_STEPS = 16;
    /// Steps of strength, and for each of them of the view's azimuth.
    ANISOTROPY_STEPS = 8;
    GGX_TABLE = 0;
    SHEEN_TABLE = GGX_TABLE + FINE_SIDE * FINE_SIDE;
    GLASS_TABLE = SHEEN_TABLE + FINE_SIDE * FINE_SIDE;
    ANISOTROPY_TABLE = GLASS_TABLE + 2 * GLASS_STEPS * COARSE_SLICE;
    TABLES_END = ANISOTROPY_TABLE + ANISOTROPY_STEPS * ANISOTROPY_STEPS * COARSE_SLICE;
}

shared_structs! {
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
        normal_slot: u32,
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
        dispersion: f32,
        normal_length: f32,
        diffuse_transmission_color: Vec3,
        diffuse_transmission: f32,
        opacity_key: u32,
        padding: [u32; 3],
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
        anisotropic_sampler: u32,
    }
}
