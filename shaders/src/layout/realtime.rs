use glam::Vec2;

use super::{Address, Camera, RadianceCache};

shared_constants! {
    DEBUG_NONE = 0;
    DEBUG_NOISY = 1;
    DEBUG_MOTION = 2;
    DEBUG_HISTORY_LENGTH = 3;
    DEBUG_TRAVERSAL_COST = 4;

    /// The side of the denoiser's workgroups, in pixels.
    DENOISER_GROUP = 8;
    /// The side of the tiles over which anti-lag measures a change of light, in pixels.
    ANTI_LAG_TILE = 4;
    /// The side of its blocks, in tiles.
    ANTI_LAG_BLOCK = 8;
}

shared_structs! {
    Signal {
        gbuffer: u32,
        previous_gbuffer: u32,
        motion: u32,
        albedo: u32,
        light: u32,
        history: u32,
        frames: u32,
        anti_lag: u32,
    }
    RealtimeJob {
        cache: RadianceCache,
        previous_camera: Camera,
        previous_size: [u32; 2],
        previous_jitter: Vec2,
        jitter: Vec2,
        signals: [Signal; 2],
        emission: u32,
        scratch: u32,
        scratch_frames: u32,
        tiles: [u32; 2],
        blocks: [u32; 2],
        max_frames: f32,
        max_changed_frames: f32,
        max_taa_frames: f32,
        may_have_changed: u32,
        is_still: u32,
        debug_view: u32,
        padding: u32,
    }
    DenoiseJob {
        realtime: Address,
        signal: Signal,
        source: u32,
        target: u32,
        stride: i32,
        colors: u32,
    }
}
