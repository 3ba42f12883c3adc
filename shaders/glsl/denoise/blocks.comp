#version 460
// Sums tiles into blocks.
#include "lib/extensions.glsl"
#include "denoise/window.glsl"

void main() {
    ivec2 block = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(block, block_count())) return;
    Window sum = EMPTY_WINDOW;
    for (int tap = 0; tap < BLOCK * BLOCK; tap++) {
        add(sum, load_window(job.realtime.at[0].tiles, BLOCK * block + ivec2(tap % BLOCK, tap / BLOCK), tile_count()));
    }
    store_window(job.realtime.at[0].blocks, block, sum);
}
