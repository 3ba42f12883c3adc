#version 460
// Carries each training path's light back to its earlier vertices, and finds or makes their cells.
#include "lib/extensions.glsl"
#include "radiance_cache/pass.glsl"

// NONE if the bucket is full. No slot is freed during this pass, so threads with one key agree on the first free one.
uint claim_slot(CellKey key) {
    uint slot = find_slot(job.cache, key);
    for (uint step = 0u; slot == NONE && step < CACHE_BUCKET_SLOTS; step++) {
        uint held = atomicCompSwap(job.cache.checksums.at[first_slot(key) + step], 0u, key.checksum);
        if (held == 0u || held == key.checksum) slot = first_slot(key) + step;
    }
    return slot;
}

void main() {
    uint path = gl_GlobalInvocationID.x;
    if (path >= job.path_count) return;
    vec3 beyond = vec3(0.0);
    for (uint vertex = TRAINING_VERTICES; vertex-- > 0u;) {
        uint index = sample_index(job, path, vertex), slot = NONE;
        CacheSample noted = job.samples.at[index];
        if (noted.checksum != 0u) {
            vec3 radiance = noted.radiance + beyond;
            radiance = is_finite(radiance) ? clamp(radiance, 0.0, 1e12) : vec3(0.0);
            beyond = noted.throughput * radiance;
            job.samples.at[index].radiance = radiance;
            if (is_finite(noted.albedo)) slot = claim_slot(CellKey(noted.bucket, noted.checksum));
            // Floats that are not negative sort as their bits do.
            if (slot != NONE) atomicMax(job.sums.at[slot].peak, floatBitsToUint(abs(max_component(radiance))));
        }
        job.samples.at[index].bucket = slot;
    }
}
