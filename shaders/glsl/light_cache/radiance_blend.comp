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
    float weight = kept + count;
    if (weight < FADED_WEIGHT) {
        job.cache.checksums.at[slot] = 0u;
        job.cache.cells.at[slot] = CacheCell(uvec2(0u), 0u, 0.0);
        return;
    }
    vec3 radiance = (kept * cell_radiance(cell) + vec3(sums.radiance) / SUM_STEPS * uintBitsToFloat(sums.peak)) / weight;
    vec3 albedo = (kept * cell_albedo(cell) + vec3(sums.albedo) / SUM_STEPS) / weight;
    // Which slot a cell has depends on the order of threads, but its checksum does not.
    job.cache.cells.at[slot] = pack_cell(radiance, albedo, weight, to_unit_interval(hash(job.first_path, job.cache.checksums.at[slot])));
}
