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
}

shared_structs! {
    CacheCell {
        radiance: Vec3,
        weight: f32,
        albedo: Vec3,
        padding: u32,
    }
    RadianceCache {
        checksums: Address,
        cells: Address,
        cell_angle: f32,
        padding: u32,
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
    CacheJob {
        cache: RadianceCache,
        sums: Address,
        samples: Address,
        path_count: u32,
        first_path: u32,
        max_frames: f32,
        padding: u32,
    }
}
