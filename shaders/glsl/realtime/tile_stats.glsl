// Statistics over a tile or a block of tiles, with which anti-lag compares a frame to the history.
#include "realtime/pass.glsl"

const int BLOCK = int(ANTI_LAG_BLOCK);

struct TileStats {
    vec4 differences;  // their sum, and the sum of their squared lengths
    vec4 levels;       // the sum of history variances, and its pixel count; the sum of light, and its pixel count
};

const TileStats EMPTY_STATS = TileStats(vec4(0.0), vec4(0.0));

uvec2 block_count() {
    return (tile_count() + uint(BLOCK - 1)) / uint(BLOCK);
}

void add(inout TileStats sum, TileStats part) {
    sum.differences += part.differences;
    sum.levels += part.levels;
}

// `images` holds the differences and the levels of `count` tiles or blocks.
TileStats load_stats(uvec2 images, ivec2 texel, uvec2 count) {
    if (!is_inside(texel, count)) return EMPTY_STATS;
    return TileStats(imageLoad(float_images[images.x], texel), imageLoad(float_images[images.y], texel));
}

void store_stats(uvec2 images, ivec2 texel, TileStats stats) {
    imageStore(float_images[images.x], texel, stats.differences);
    imageStore(float_images[images.y], texel, stats.levels);
}
