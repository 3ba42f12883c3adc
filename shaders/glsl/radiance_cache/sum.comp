#version 460
// Adds each sample to its cell's sums.
#include "lib/extensions.glsl"
#include "radiance_cache/pass.glsl"

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.path_count * TRAINING_VERTICES) return;
    CacheSample noted = job.samples.at[index];
    uint slot = noted.bucket;
    if (slot == NONE) return;

    // Rounding at random keeps the light of samples that are far dimmer than the peak.
    float dither = to_unit_interval(hash(job.first_path, index));
    float peak = max(uintBitsToFloat(job.sums.at[slot].peak), 1e-30);
    uvec3 radiance = uvec3(noted.radiance / peak * SUM_STEPS + dither);
    uvec3 albedo = uvec3(clamp(noted.albedo, 0.0, 1.0) * SUM_STEPS + dither);
    [[unroll]] for (int channel = 0; channel < 3; channel++) {
        atomicAdd(job.sums.at[slot].radiance[channel], radiance[channel]);
        atomicAdd(job.sums.at[slot].albedo[channel], albedo[channel]);
    }
    atomicAdd(job.sums.at[slot].count, 1u);
}
