use glam::{Vec2, Vec3};

use super::{Address, Camera};

shared_constants! {
    DEBUG_NONE = 0;
    DEBUG_NOISY = 1;
    DEBUG_MOTION = 2;
    DEBUG_HISTORY_LENGTH = 3;
    DEBUG_TRAVERSAL_COST = 4;

    SIGNAL_DIRECT = 0;
    SIGNAL_DIFFUSE = 1;
    SIGNAL_GLOSS = 2;
    SIGNAL_UNLIT = 3;
    SIGNAL_COUNT = 4;

    /// The directions that a region's guide tells apart.
    GUIDE_BINS = 256;
    /// The threads that update it.
    GUIDE_THREADS = 32;

    /// The side of the denoiser's workgroups, in texels.
    DENOISER_GROUP = 8;
    /// The side of the tiles over which anti-lag measures a change of light, in texels.
    ANTI_LAG_TILE = 4;
    /// The side of its blocks, in tiles.
    ANTI_LAG_BLOCK = 8;
}

shared_structs! {
    GuideSlot {
        request: u32,
        fresh_samples: u32,
        samples: f32,
        total: f32,
        probability: f32,
        idle_frames: u32,
    }
    Guide {
        regions: Address,
        slots: Address,
        sums: Address,
        peaks: Address,
        cdfs: Address,
        bucket_mask: u32,
        padding: u32,
    }
    TileStats {
        differences: [f32; 4],
        levels: [f32; 4],
    }
    Grid {
        pixels: [u32; 2],
        size: [u32; 2],
        phase: [u32; 2],
        shift: u32,
        signal: u32,
    }
    Signal {
        gbuffer: Address,
        previous_gbuffer: Address,
        motion: Address,
        light: Address,
        scratch: Address,
        history: Address,
        previous_history: Address,
        tiles: Address,
        blocks: Address,
        anti_lag: Address,
        grid: Grid,
    }
    BounceRay {
        origin: Vec3,
        direction: u32,
        weight: [u32; 2],
        cone: u32,
        state: u32,
    }
    RealtimeJob {
        guide: Guide,
        signals: [Signal; SIGNAL_COUNT as usize],
        albedos: Address,
        emission: Address,
        unlit: Address,
        alpha: Address,
        rays: Address,
        ray_media: Address,
        first_distances: Address,
        restarts: Address,
        previous_camera: Camera,
        previous_grids: [Grid; SIGNAL_COUNT as usize],
        previous_jitter: Vec2,
        jitter: Vec2,
        max_frames: f32,
        max_changed_frames: f32,
        max_taa_frames: f32,
        may_have_changed: u32,
        still_frames: u32,
        frame_index: u32,
        lamp_rays: u32,
        debug_view: u32,
        restart_count: u32,
        is_settled: u32,
    }
    DenoiseJob {
        realtime: Address,
        signal: Signal,
        step: i32,
        padding: u32,
    }
    LensJob {
        motion: Address,
        tiles: Address,
        halved: Address,
        source: u32,
        target: u32,
        tile_size: u32,
        shutter: f32,
    }
    TaaJob {
        realtime: Address,
        colors: Address,
        history: Address,
        film: u32,
        is_sparse: u32,
    }
}
