// What the training paths hand to the passes that learn from them.
#include "light_cache/cells.glsl"
#include "light_cache/view.glsl"

// One vertex of a training path.
struct CacheSample {
    // What the path finds from here up to the next such vertex. `gather` adds all that it finds after that.
    vec3 radiance;
    uint bucket;  // `gather` replaces it with the slot; NONE if it adds to no cell
    vec3 albedo;
    uint checksum;    // 0 if the path has ended before
    vec3 throughput;  // from the previous such vertex
};
WRITABLE_ARRAY(CacheSamples, CacheSample, 4);

// The sums over one frame's samples of a cell. They are integers, so that the order of the threads does not matter.
struct CacheSums {
    uvec3 radiance;  // in steps of `peak` / SUM_STEPS
    uint peak;       // the bits of the highest component of any sample
    uvec3 albedo;    // in steps of 1 / SUM_STEPS
    uint count;
};
WRITABLE_ARRAY(CacheSumsArray, CacheSums, 16);

// Even if all the samples fall into one cell, their sum fits in 32 bits.
const float SUM_STEPS = float(0x80000000u / (MAX_TRAINING_PATHS * TRAINING_VERTICES));

// One shadow ray of a training path, to a light in the light BVH.
struct LightTrial {
    vec3 position;
    uint normal;  // as in `Receiver`
    uint region;
    uint leaf;  // NONE if there was no such ray
    uint is_seen;
};
WRITABLE_ARRAY(LightTrials, LightTrial, 4);

WRITABLE_ARRAY(VisibilitySlots, vec2, 8);
// One frame's trials of a slot, and the fraction of them that saw its node, in steps of 1 / SEEN_STEPS.
WRITABLE_ARRAY(TrialSums, uvec2, 8);
const float SEEN_STEPS = 4096.0;

struct CacheJob {
    RadianceCache cache;
    CacheSumsArray sums;
    CacheSamples samples;
    LightLevels level;
    Restarts restarts;
    VisibilitySlots visibility;  // only if the light BVH has several lights, as are the next two
    TrialSums trial_sums;
    LightTrials trials;
    uint path_count;
    uint first_path;   // among all that have been traced, for random numbers
    float max_frames;  // that a cell averages, unless light is hard to find
    uint has_changed;  // whether the scene has, since the last frame
};
READ_ONLY_ARRAY(CacheJobs, CacheJob, 8);

// The first half of the paths start at the camera, and the rest from restarts.
uint camera_paths(CacheJob job) {
    return job.path_count / 2u;
}

uint sample_index(CacheJob job, uint path, uint vertex) {
    return vertex * job.path_count + path;
}
