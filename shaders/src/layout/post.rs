use glam::{Vec2, Vec3};

use super::{Address, Camera};

pub const EXPORT_RGBA: u32 = 0;
pub const EXPORT_BGRA: u32 = 1;
pub const EXPORT_RADIANCE: u32 = 2;
pub const EXPORT_DEPTH: u32 = 3;
pub const EXPORT_MOTION: u32 = 4;

shared_structs! {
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
        display_mode: u32,
        bloom: u32,
        bloom_weight: f32,
    }
    BloomJob {
        source: u32,
        target: u32,
        coarse_weight: f32,
    }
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
        max_taa_frames: f32,
        may_have_changed: u32,
        is_still: u32,
        debug_view: u32,
    }
    DenoiseJob {
        realtime: Address,
        signal: Signal,
        source: u32,
        target: u32,
        stride: i32,
        padding: u32,
    }
    EffectJob {
        params: [[f32; 4]; 4],
        source: u32,
        target: u32,
        radiance: u32,
        depth: u32,
        time: f32,
    }
    ExportJob {
        words: Address,
        kind: u32,
        source: u32,
        depth_range: Vec2,
        is_orthographic: u32,
        padding: u32,
    }
    DebugLine {
        start: Vec3,
        end: Vec3,
        color: Vec3,
    }
    LineJob {
        lines: Address,
        size: Vec2,
        depth: u32,
        padding: u32,
    }
    OverlayJob {
        vertices: Address,
        size: Vec2,
        image: u32,
        sampler_index: u32,
    }
}
