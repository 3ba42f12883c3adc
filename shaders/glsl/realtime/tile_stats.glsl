// Sums of `TileStats`.
#include "realtime/pass.glsl"

const int BLOCK = int(ANTI_LAG_BLOCK);
const TileStats EMPTY_STATS = TileStats(vec4(0.0), vec4(0.0));

uvec2 tile_count() {
    return tile_count(job.signal.grid);
}

uvec2 block_count() {
    return (tile_count() + uint(BLOCK - 1)) / uint(BLOCK);
}

void add(inout TileStats sum, TileStats part) {
    sum.differences += part.differences;
    sum.levels += part.levels;
}

// `stats` holds `count` tiles or blocks.
TileStats load_stats(TileStatsArray stats, ivec2 place, uvec2 count) {
    return is_inside(place, count) ? stats.at[index_in(count, place)] : EMPTY_STATS;
}
