// What the passes that fill the radiance cache share.
#include "radiance_cache/cells.glsl"

// One vertex of a training path.
struct CacheSample {
    // What the path finds from here up to the next such vertex. `gather` adds all that it finds after that.
    vec3 radiance;
    uint bucket;  // `gather` replaces it with the slot, or with NONE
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

struct CacheJob {
    RadianceCache cache;
    CacheSumsArray sums;
    CacheSamples samples;
    uint path_count;
    uint first_path;   // among all that have been traced, for random numbers
    float max_frames;  // that a cell averages
    uint padding;
};
READ_ONLY_ARRAY(CacheJobs, CacheJob, 8);

uint sample_index(CacheJob job, uint path, uint vertex) {
    return vertex * job.path_count + path;
}
