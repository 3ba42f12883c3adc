#version 460
// Sums tiles into blocks.
#include "lib/extensions.glsl"
#include "realtime/tile_stats.glsl"

void main() {
    ivec2 block = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(block, block_count())) return;
    TileStats sum = EMPTY_STATS;
    for (int tap = 0; tap < BLOCK * BLOCK; tap++) {
        add(sum, load_stats(job.signal.tiles, BLOCK * block + ivec2(tap % BLOCK, tap / BLOCK), tile_count()));
    }
    job.signal.blocks.at[index_in(block_count(), block)] = sum;
}
