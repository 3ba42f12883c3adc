#version 460
// Adds each sample to its cell's sums, and looks for a sudden change of light.
#include "lib/extensions.glsl"
#include "light_cache/pass.glsl"

// A change of the level counts from this many standard errors on, and this fraction more, which a turning camera makes.
const float MIN_SIGNIFICANCE = 4.0, MIN_CHANGE = 0.015;
// This much more makes the cells drop all their samples.
const float SUDDEN_CHANGE = 0.04;
// The paths of that frame still ended in the old light, so the next frames drop some too.
const float KEPT_URGENCY = 0.7;
// The cells average enough frames to bring the relative variance of all their light down to this, within a limit.
const float STEADY_VARIANCE = 0.001, MAX_STEADYING_FRAMES = 24.0;

void follow_level() {
    LightLevels level = job.level;
    float paths = float(camera_paths(job));
    vec3 means = vec3(0.0), recent = level.at[0].means;
    for (uint sum = 0u; sum < LIGHT_LEVEL_MOMENTS * LIGHT_LEVEL_SUMS; sum++) {
        means[sum / LIGHT_LEVEL_SUMS] += from_fixed(level.at[0].sums[sum]) / paths;
        level.at[0].sums[sum] = uvec2(0u);
    }

    // The fourth root is the measure of change, since a few bright paths cannot sway it.
    float error = sqrt(max(max(means.y - square(means.z), recent.y - square(recent.z)), 0.0) / paths);
    float change = (abs(means.z - recent.z) - MIN_SIGNIFICANCE * error) / max(max(means.z, recent.z), 1e-30) - MIN_CHANGE;
    float sudden = job.has_changed != 0u ? saturate(change / SUDDEN_CHANGE) : 0.0;
    level.at[0].urgency = max(KEPT_URGENCY * level.at[0].urgency, sudden);

    recent = recent.z > 0.0 ? mix(recent, means, max(sudden, 1.0 / max(level.at[0].min_frames, 2.0))) : means;
    float rarity = recent.x / max(square(recent.y), 1e-30);
    level.at[0].means = recent;
    level.at[0].min_frames = min(rarity / (paths * STEADY_VARIANCE), MAX_STEADYING_FRAMES);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index == 0u) follow_level();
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
