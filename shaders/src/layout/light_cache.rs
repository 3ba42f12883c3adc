use glam::Vec3;

use super::Address;

shared_constants! {
    CACHE_SLOTS = 1 << 17;
    /// A cell may lie in any slot of its bucket.
    CACHE_BUCKET_SLOTS = 8;
    MAX_TRAINING_PATHS = 1 << 16;
    /// The training paths are launched in rows of this many.
    TRAINING_ROW = 64;
    /// How many of a training path's vertices are samples.
    TRAINING_VERTICES = 4;
    /// How many of them are light trials too: those that pixels pick lights at.
    TRIAL_VERTICES = 2;
    LIGHT_LEVEL_MOMENTS = 3;
    LIGHT_LEVEL_SUMS = 8;
    VISIBILITY_SLOT_BITS = 18;
}

shared_structs! {
    CacheCell {
        radiance: [u32; 2],
        albedo: u32,
        weight: f32,
    }
    RadianceCache {
        checksums: Address,
        cells: Address,
    }
    CacheSample {
        radiance: Vec3,
        bucket: u32,
        albedo: Vec3,
        checksum: u32,
        throughput: Vec3,
    }
    CacheSums {
        radiance: [u32; 3],
        peak: u32,
        albedo: [u32; 3],
        count: u32,
    }
    LightTrial {
        position: Vec3,
        normal: u32,
        region: u32,
        leaf: u32,
        is_seen: u32,
    }
    LightLevel {
        sums: [[u32; 2]; (LIGHT_LEVEL_MOMENTS * LIGHT_LEVEL_SUMS) as usize],
        means: Vec3,
        urgency: f32,
        min_frames: f32,
        padding: u32,
    }
    Restart {
        origin: Vec3,
        direction: u32,
    }
    CacheJob {
        cache: RadianceCache,
        sums: Address,
        samples: Address,
        level: Address,
        restarts: Address,
        visibility: Address,
        trial_sums: Address,
        trials: Address,
        path_count: u32,
        first_path: u32,
        max_frames: f32,
        has_changed: u32,
    }
}
