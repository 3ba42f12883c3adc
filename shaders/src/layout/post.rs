use glam::{Vec2, Vec3};

use super::{Address, Clock};

shared_constants! {
    EXPORT_RGBA = 0;
    EXPORT_BGRA = 1;
    EXPORT_RADIANCE = 2;
    EXPORT_DEPTH = 3;
    EXPORT_MOTION = 4;

    DISPLAY_RADIANCE = 0;
    DISPLAY_SIGNED = 1;
    DISPLAY_HEAT = 2;
    DISPLAY_IDS = 3;

    CURVE_NONE = 0;
    CURVE_NEUTRAL = 1;
    CURVE_AGX = 2;

    MAX_OUTLINE_PIXELS = 8;

    METER_THREADS = 128;
    /// The cells across and down that exposure measures. A multiple of the workgroup.
    METER_GRID = 32;
}

shared_structs! {
    MeterJob {
        stops: Address,
        cells: Address,
        source: u32,
        adaptation: f32,
        min_stops: f32,
        max_stops: f32,
        darkness: f32,
        dusk: f32,
        sky_luminance: f32,
        padding: u32,
    }
    ToneMapJob {
        metered: Address,
        grade: Address,
        source: u32,
        target: u32,
        is_metered: u32,
        stops: f32,
        curve: u32,
        display_mode: u32,
        bloom: u32,
        bloom_weight: f32,
        unlit: u32,
        is_graded: u32,
        alpha: u32,
        padding: u32,
    }
    GradeTable {
        entries: Address,
        low: Vec3,
        size: u32,
        high: Vec3,
        padding: u32,
    }
    OutlineJob {
        picture: u32,
        surfaces: u32,
        reach: i32,
    }
    BloomJob {
        source: u32,
        target: u32,
        coarse_weight: f32,
    }
    EffectJob {
        params: [[f32; 4]; 4],
        source: u32,
        target: u32,
        radiance: u32,
        depth: u32,
        time: Clock,
        unlit: u32,
        surfaces: u32,
    }
    ExportJob {
        words: Address,
        kind: u32,
        source: u32,
        depth_range: Vec2,
        is_orthographic: u32,
        unlit: u32,
        alpha: u32,
        scale: f32,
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
