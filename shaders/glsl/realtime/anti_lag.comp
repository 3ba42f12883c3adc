#version 460
// Anti-lag: detects for each tile whether its light has changed, by a paired t-test of this frame against the history.
// A small neighbourhood finds the edge of a moving shadow, and wider ones find a faint change under heavy noise.
#include "lib/extensions.glsl"
#include "realtime/tile_stats.glsl"

// A difference of this many standard errors starts to shorten the history.
const float MIN_SIGNIFICANCE = 1.5;
const float HALVINGS_PER_ERROR = 2.5;
// Where there is no noise at all, a change by this fraction of the light counts as one standard error.
const float MIN_ERROR = 0.01;

float mean_level(TileStats stats) {
    return stats.levels.z / max(stats.levels.w, 1.0);
}

float significance(TileStats stats) {
    float count = stats.levels.y;
    if (count < 8.0) return 0.0;
    vec3 mean = stats.differences.rgb / count;
    // Takes the larger variance: the history has rare bright samples that this frame lacks, and this frame may have a
    // new one.
    float variance = max(stats.differences.a / count - squared_length(mean), stats.levels.x / count);
    return length(mean) / sqrt(variance / count + square(MIN_ERROR * mean_level(stats)) + 1e-36);
}

// The highest significance among the 7×7, 3×3 and 1×1 neighbourhoods of `center`.
float evidence_around(TileStatsArray stats, ivec2 center, uvec2 count, float trust_in_center, out TileStats wide) {
    TileStats middle = wide = EMPTY_STATS;
    for (int tap = 0; tap < 49; tap++) {
        ivec2 offset = ivec2(tap % 7, tap / 7) - 3;
        TileStats part = load_stats(stats, center + offset, count);
        add(wide, part);
        if (max(abs(offset.x), abs(offset.y)) <= 1) add(middle, part);
    }
    return max(trust_in_center * significance(load_stats(stats, center, count)),
        max(significance(middle), significance(wide)));
}

void main() {
    ivec2 tile = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(tile, tile_count())) return;
    TileStats nearby, far_around;
    // Few samples give a poor estimate of their variance, so one tile needs more evidence.
    float evidence = evidence_around(job.signal.tiles, tile, tile_count(), 0.7, nearby);
    float kept = log2(shared_job.max_frames);
    if (shared_job.may_have_changed != 0u) {
        float faint = evidence_around(job.signal.blocks, tile / BLOCK, block_count(), 0.0, far_around);
        evidence = max(evidence, faint);
        float excess = max(evidence - MIN_SIGNIFICANCE, 0.0);
        // A long history must not delay a change, so an excess of half a standard error cuts it to
        // `max_changed_frames`.
        kept = mix(kept, min(kept, log2(shared_job.max_changed_frames)), saturate(2.0 * excess));
        kept = max(kept - HALVINGS_PER_ERROR * excess, -8.0);
    }
    job.signal.anti_lag.at[index_in(tile_count(), tile)] = vec2(kept, mean_level(nearby));
}
