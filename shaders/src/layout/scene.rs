use glam::{Vec2, Vec3};

use super::{Address, AmbientGrid, Clock, Effects, Environment, FroxelGrid, Lights, SkyDetail};

shared_constants! {
    NONE = u32::MAX;

    INSTANCE_SPHERE = 1;
    INSTANCE_MIRRORED = 2;
    INSTANCE_SHOWN = 4;
    INSTANCE_TINTED = 8;
    /// The whole instance is an inverted hull around another.
    INSTANCE_OUTLINE = 16;
    /// Rays find it through the static BLAS, and it has no entry of its own in the TLAS.
    INSTANCE_STATIC = 32;
    INSTANCE_BILLBOARD = 64;
    /// Tells apart the entities that have had a slot.
    INSTANCE_GENERATION = 0xffff_0000;

    // The lowest byte of a shape's flags is the mask of its instances.
    MASK_CAMERA = 1;
    MASK_SHADOW = 2;
    MASK_BOUNCE = 4;
    MASK_NOT_RASTERIZED = 8;
    /// For gameplay rays, the first three are repeated this many bits higher.
    MASK_QUERY_SHIFT = 4;
    MASK_GAME = 0x80;
    SHAPE_SPHERE = 0x100;
    SHAPE_ALL_OPAQUE = 0x200;
    SHAPE_NONE_OPAQUE = 0x400;
    SHAPE_POSED = 0x800;
    /// It is the static BLAS, and some of its instances have left.
    SHAPE_HAS_GAPS = 0x1000;

    /// Stands for the static BLAS among the slots of instances.
    STATIC_SLOT = 0xff_ffff;
    /// Marks a geometry of the static BLAS whose instance is mirrored.
    STATIC_MIRRORED = 0x8000_0000;

    // The flags of a pair of triangles in a BVH.
    PAIR_OPAQUE = 0x10;
    PAIR_MIRRORED = 0x20;
    PAIR_SLOT_SHIFT = 8;

    PART_NORMALS = 1;
    PART_TANGENTS = 2;
    PART_COLORS = 4;
    PART_POSED = 8;
    /// Its `outline_triangles` are an inverted hull around the rest of the mesh.
    PART_OUTLINE = 16;
    /// It is unlit, and does not block a shadow ray that meets its front.
    PART_PASSES_FRONT = 32;
    /// The same for its back.
    PART_PASSES_BACK = 64;
    /// The same for both sides, if the instance is as large as a backdrop.
    PART_PASSES_IF_HUGE = 128;
    /// It is a solid whose flat faces bend light, as a prism's do.
    PART_FACETED = 256;
    /// The bits from here up say into how many cells along each edge an emitter's triangles are split, less one.
    PART_SUBDIVISION_SHIFT = 16;

    /// The cells along a triangle's edge in an opacity map, and what is known of one.
    OPACITY_SIDE = 10;
    OPACITY_CLEAR = 1;
    OPACITY_SOLID = 2;
    /// The alpha of such a cell is within this many steps of 0 or of 255.
    OPACITY_MARGIN = 32;

    /// At this many bounces, only Russian roulette ends a path.
    UNLIMITED_BOUNCES = 1024;

    AOV_COLOR = 0;
    AOV_ALBEDO = 1;
    AOV_NORMAL = 2;
    AOV_POSITION = 3;
    AOV_DEPTH = 4;
    AOV_ENTITY = 5;
    AOV_MOTION = 6;
}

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
        outline: u32,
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
        emission_cdf: Address,
        material: u32,
        flags: u32,
        vertex_count: u32,
        uv_sets: u32,
        triangle_count: u32,
        emitter: u32,
        previous_positions: Address,
        outline_triangles: [u32; 2],
        opacity_map: Address,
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
        hidden_layers: u32,
        foreground: u32,
    }
    Fade {
        color: Vec3,
        strength: f32,
        extinction: Vec3,
        start: f32,
        inscattering: Vec3,
        falloff: u32,
    }
    Fog {
        color: Vec3,
        density: f32,
        base: f32,
        thinning: f32,
        fade: Fade,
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
        camera_media: Address,
        static_geometries: Address,
        light_visibility: Address,
        cache_checksums: Address,
        cache_cells: Address,
        size: [u32; 2],
        lights: Lights,
        environment: Environment,
        ambient: AmbientGrid,
        effects: Effects,
        sky: SkyDetail,
        fog_sums: FroxelGrid,
        fog_surround: FroxelGrid,
        settled_particle_light: u32,
        newest_particle_light: u32,
        camera: Camera,
        fog: Fog,
        seed: u32,
        bounces: u32,
        aov: u32,
        time: Clock,
        previous_count: u32,
        instance_count: u32,
        cell_angle: f32,
        were_billboards_turned_away: u32,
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
        unlit_target: u32,
        alpha_target: u32,
        padding: u32,
    }
    DepthJob {
        previous_camera: Camera,
        entities: Address,
        surfaces: u32,
        aov: u32,
    }
    TableJob {
        entries: Address,
        first: u32,
        count: u32,
    }
}
