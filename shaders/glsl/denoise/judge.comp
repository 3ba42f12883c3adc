#version 460
// Decides for each tile whether its light has changed, by a paired t-test of this frame against the history.
// A small window finds the edge of a moving shadow, and a wide one finds a faint change under heavy noise.
#include "lib/extensions.glsl"
#include "denoise/pass.glsl"

const int WIDEST_RADIUS = 3;
// A difference of this many standard errors starts to shorten the history.
const float LEAST_SIGNIFICANCE = 2.0;
const float HALVINGS_PER_ERROR = 2.5;
// Where there is no noise at all, a change by this share of the light counts as one standard error.
const float LEAST_ERROR = 0.01;

struct Window {
    vec4 differences;  // their sum, and the sum of their squared lengths
    vec4 levels;       // the history's variance and the pixels that have one; the light and the pixels that have any
};

void add(inout Window sum, Window tile) {
    sum.differences += tile.differences;
    sum.levels += tile.levels;
}

float mean_level(Window window) {
    return window.levels.z / max(window.levels.w, 1.0);
}

float significance(Window window) {
    float count = window.levels.y;
    if (count < 8.0) return 0.0;
    vec3 mean = window.differences.rgb / count;
    // Only the history knows of rare bright samples that this frame lacks, and only this frame of a new one.
    float variance = max(window.differences.a / count - squared_length(mean), window.levels.x / count);
    return length(mean) / sqrt(variance / count + square(LEAST_ERROR * mean_level(window)) + 1e-36);
}

void main() {
    ivec2 tile = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(tile, tile_count())) return;
    uint differences = job.realtime.at[0].tile_differences, levels = job.realtime.at[0].tile_levels;
    Window narrow = Window(vec4(0.0), vec4(0.0)), middle = narrow, wide = narrow;
    for (int y = -WIDEST_RADIUS; y <= WIDEST_RADIUS; y++) {
        for (int x = -WIDEST_RADIUS; x <= WIDEST_RADIUS; x++) {
            ivec2 other = tile + ivec2(x, y);
            if (!is_inside(other, tile_count())) continue;
            Window sums = Window(imageLoad(float_images[differences], other), imageLoad(float_images[levels], other));
            add(wide, sums);
            if (max(abs(x), abs(y)) <= 1) add(middle, sums);
            if (other == tile) narrow = sums;
        }
    }
    float kept = log2(job.realtime.at[0].most_frames);
    if (job.realtime.at[0].may_have_changed != 0u) {
        // Few samples give a poor estimate of their variance, so the narrow window needs more evidence.
        float evidence = max(0.7 * significance(narrow), max(significance(middle), significance(wide)));
        kept = max(kept - HALVINGS_PER_ERROR * max(evidence - LEAST_SIGNIFICANCE, 0.0), -4.0);
    }
    imageStore(float_images[job.signal.verdicts], tile, vec4(kept, mean_level(wide), 0.0, 0.0));
}
