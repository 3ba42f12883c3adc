#version 460
// Blends this frame's sums into the cells, and frees the cells that have faded.
#include "lib/extensions.glsl"
#include "light_cache/pass.glsl"

const float FADED_WEIGHT = 0.25;

void main() {
    uint slot = gl_GlobalInvocationID.x;
    if (slot >= CACHE_SLOTS || job.cache.checksums.at[slot] == 0u) return;
    CacheCell cell = job.cache.cells.at[slot];
    CacheSums sums = job.sums.at[slot];
    job.sums.at[slot] = CacheSums(uvec3(0u), 0u, uvec3(0u), 0u);

    // The limit makes a cell that once had many samples follow a change as fast as any other.
    float count = float(sums.count);
    float frames = max(job.max_frames, job.level.at[0].min_frames);
    float kept = min(cell.weight * (1.0 - 1.0 / frames), frames * max(2.0 * count, 2.0));
    kept *= 1.0 - job.level.at[0].urgency;
    cell.weight = kept + count;
    if (cell.weight < FADED_WEIGHT) {
        job.cache.checksums.at[slot] = 0u;
        cell = CacheCell(vec3(0.0), 0.0, vec3(0.0), 0u);
    } else {
        cell.radiance = (kept * cell.radiance + vec3(sums.radiance) / SUM_STEPS * uintBitsToFloat(sums.peak)) / cell.weight;
        cell.albedo = (kept * cell.albedo + vec3(sums.albedo) / SUM_STEPS) / cell.weight;
    }
    job.cache.cells.at[slot] = cell;
}
