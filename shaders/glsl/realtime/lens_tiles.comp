#version 460
// Finds the largest blur in each tile.
#include "lib/extensions.glsl"
#include "realtime/lens.glsl"

void main() {
    uvec2 tile = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(tile, lens_tile_count()))) return;
    vec4 largest = vec4(0.0);
    for (uint index = 0u; index < job.tile_size * job.tile_size; index++) {
        Blur blur = blur_at(ivec2(tile * job.tile_size + uvec2(index % job.tile_size, index / job.tile_size)));
        largest = larger_blur(largest, vec4(blur.motion, abs(blur.circle), 0.0));
    }
    job.tiles.at[index_in(lens_tile_count(), ivec2(tile))] = largest;
}
