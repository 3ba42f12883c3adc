#version 460
// Carries each training path's light back to its earlier vertices, and finds or makes their cells.
#include "lib/extensions.glsl"
#include "light_cache/pass.glsl"

// A sample is dimmed to the highest of: this many times its cell's light, this many times the view's, and this fraction
// of what all the view's paths find in a round. One caustic would otherwise light a dark room for seconds.
const float MAX_OVER_CELL = 200.0, MAX_OVER_VIEW = 4000.0, MAX_ROUND_FRACTION = 0.25;

// NONE if the bucket is full. No slot is freed during this pass, so threads with one key agree on the first free one.
uint claim_slot(CellKey key) {
    uint slot = find_slot(job.cache, key);
    for (uint step = 0u; slot == NONE && step < CACHE_BUCKET_SLOTS; step++) {
        uint held = atomicCompSwap(job.cache.checksums.at[first_slot(key) + step], 0u, key.checksum);
        if (held == 0u || held == key.checksum) slot = first_slot(key) + step;
    }
    return slot;
}

vec3 without_firefly(vec3 radiance, uint slot) {
    float view_light = job.level.at[0].means.x, cell_light = slot != NONE ? average(cell_radiance(job.cache.cells.at[slot])) : 0.0;
    float limit = max(MAX_OVER_CELL * cell_light, max(MAX_OVER_VIEW, MAX_ROUND_FRACTION * float(camera_paths(job))) * view_light);
    return view_light > 0.0 && average(radiance) > limit ? radiance * (limit / average(radiance)) : radiance;
}

void add_to_level(uint path, float light) {
    vec3 moments = vec3(light, sqrt(light), sqrt(sqrt(light)));
    [[unroll]] for (uint moment = 0u; moment < LIGHT_LEVEL_MOMENTS; moment++) {
        add_to_sum(FixedSums(job.level), moment * LIGHT_LEVEL_SUMS + path % LIGHT_LEVEL_SUMS, moments[moment]);
    }
}

void main() {
    uint path = gl_GlobalInvocationID.x;
    if (path >= job.path_count) return;
    // What the path finds from the next vertex on, and the part of that which no cell has supplied.
    vec3 beyond = vec3(0.0), fresh = vec3(0.0);
    for (uint vertex = TRAINING_VERTICES; vertex-- > 0u;) {
        uint index = sample_index(job, path, vertex), slot = NONE;
        CacheSample noted = job.samples.at[index];
        if (noted.checksum != 0u) {
            if (noted.bucket != NONE && is_finite(noted.albedo)) slot = claim_slot(CellKey(noted.bucket, noted.checksum));
            vec3 radiance = noted.radiance + beyond;
            radiance = is_finite(radiance) ? without_firefly(clamp(radiance, 0.0, 1e12), slot) : vec3(0.0);
            job.samples.at[index].radiance = radiance;
            // Floats that are not negative sort as their bits do.
            if (slot != NONE) atomicMax(job.sums.at[slot].peak, floatBitsToUint(abs(max_component(radiance))));

            beyond = noted.throughput * radiance;
            if (vertex + 1u < TRAINING_VERTICES) fresh = (noted.radiance + fresh) * (vertex > 0u ? noted.throughput : vec3(1.0));
        }
        job.samples.at[index].bucket = slot;
    }
    if (path < camera_paths(job) && is_finite(fresh)) add_to_level(path, max(average(fresh), 0.0));
}
