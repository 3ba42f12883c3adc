use glam::{Vec2, Vec3};

use super::{Address, Camera};

shared_constants! {
    FROXELS_DIRECT = 0;
    FROXELS_BOUNCE = 1;
    FROXELS_SUMS = 2;
    FROXELS_SURROUND = 3;
    LIGHT_OF_PARTICLES = 4;

    FALLOFF_LINEAR = 0;
    FALLOFF_EXPONENTIAL = 1;
    FALLOFF_EXPONENTIAL_SQUARED = 2;

    /// A power of two.
    MAX_PARTICLES = 1 << 20;
    PAGE_PARTICLES = 64;
    PARTICLE_LAMP_THREADS = 128;
    /// The even steps at which a curve over a particle's life is stored.
    CURVE_SAMPLES = 32;

    EMIT_POINT = 0;
    EMIT_SPHERE = 1;
    EMIT_BOX = 2;
    EMIT_DISC = 3;

    COLLIDE_NEVER = 0;
    COLLIDE_BOUNCE = 1;
    COLLIDE_DIE = 2;

    GLOW_BVH = 0;
    SMOKE_BVH = 1;

    SPRITE_GLOWS = 1;
    SPRITE_IS_LIT = 2;
    SPRITE_CASTS_SHADOWS = 4;
    /// Only a node of the BVH has these two. Its smoke may be met as one Gaussian: by any ray, or by bounce light.
    NODE_IS_PUFF = 8;
    NODE_IS_COARSE_PUFF = 16;
    /// The bits from here up are random.
    SPRITE_PATTERN_SHIFT = 8;
}

shared_structs! {
    BoxNode {
        low: Vec3,
        next: u32,
        high: Vec3,
        item: u32,
    }
    BoxBvh {
        nodes: Address,
        node_count: u32,
        padding: u32,
    }
    UnitSpace {
        center: Vec3,
        rows: [Vec3; 3],
    }
    FogVolume {
        space: UnitSpace,
        albedo: Vec3,
        density: f32,
        base: f32,
        thinning: f32,
        anisotropy: f32,
        is_sphere: u32,
        noise_velocity: Vec3,
        noise_frequency: f32,
        noise_strength: f32,
        edge_fade: f32,
        padding: [u32; 2],
    }
    FroxelGrid {
        cells: Address,
        size: [u32; 3],
        kind: u32,
        near: f32,
        offset: f32,
        growth: f32,
        top: f32,
    }
    AirJob {
        grid: FroxelGrid,
        previous: FroxelGrid,
        previous_camera: Camera,
        columns: Address,
        column_count: [u32; 2],
        max_count: f32,
        round: u32,
        stride: u32,
        particle_light: u32,
    }
    FogSumsJob {
        direct: FroxelGrid,
        bounce: FroxelGrid,
    }
    Decal {
        space: UnitSpace,
        material: u32,
        layers: u32,
        min_cosine: f32,
        color_opacity: f32,
        roughness_opacity: f32,
        padding: [u32; 3],
    }
    Particle {
        position: Vec3,
        age: f32,
        velocity: Vec3,
        lifetime: f32,
        even_light: [u32; 2],
        odd_light: [u32; 2],
        seed: u32,
        padding: [u32; 3],
    }
    Sprite {
        center: Vec3,
        reach: f32,
        half_length: Vec3,
        radius: f32,
        color: Vec3,
        alpha: f32,
        flags: u32,
        particle: u32,
        emitter: u32,
        turn_and_age: u32,
    }
    SpriteNode {
        low: Vec3,
        flags: u32,
        high: Vec3,
        count: u32,
    }
    SpriteBvh {
        nodes: Address,
        first_sprite: u32,
        sprite_count: u32,
        capacity: u32,
        padding: u32,
    }
    Puff {
        center: Vec3,
        cross_section: f32,
        variance: Vec3,
        sprite_variance: f32,
        albedo: Vec3,
        emitter: u32,
    }
    ParticleEmitter {
        position: Vec3,
        shape: u32,
        axes: [Vec3; 3],
        spread: f32,
        speed: Vec2,
        shape_size: Vec3,
        drag: f32,
        travel: Vec3,
        turbulence: f32,
        acceleration: Vec3,
        turbulence_frequency: f32,
        wind: Vec3,
        collision: u32,
        lifetime: Vec2,
        bounce: f32,
        friction: f32,
        stretch: f32,
        spin: f32,
        size_variation: f32,
        seed: u32,
        flipbook: [u32; 2],
        material: u32,
        flags: u32,
        mean_texel: Vec3,
        reach: f32,
        mean_alpha: f32,
        typical_alpha: f32,
        particle_count: u32,
        padding: u32,
        colors: [[f32; 4]; CURVE_SAMPLES as usize],
        sizes: [f32; CURVE_SAMPLES as usize],
    }
    ParticleScene {
        particles: Address,
        emitters: Address,
        sprites: Address,
        puffs: Address,
        bvhs: [SpriteBvh; 2],
    }
    ParticlePage {
        emitter: u32,
        first_particle: u32,
        old_count: u32,
        count: u32,
        first_serial: u32,
        first_age: f32,
        age_step: f32,
        padding: u32,
    }
    ParticleLamp {
        center: Vec3,
        radius: f32,
        first_sprite: u32,
        sprite_count: u32,
        quadrant: u32,
        lamp: u32,
    }
    ParticleJob {
        pages: Address,
        keys: Address,
        lamps: Address,
        seconds: f32,
        step: u32,
        count: u32,
        sorted_start: u32,
    }
    SkyDetail {
        clear_texels: Address,
        cloud_cover: f32,
        cloud_altitude: f32,
        cloud_sunlight: Vec3,
        cloud_frequency: f32,
        cloud_skylight: Vec3,
        star_radiance: f32,
        to_sun: Vec3,
        moon_size: f32,
        to_moon: Vec3,
        padding: f32,
        cloud_velocity: Vec2,
    }
    Effects {
        fog_volumes: Address,
        fog_bvh: BoxBvh,
        decals: Address,
        decal_bvh: BoxBvh,
        particles: ParticleScene,
    }
}
