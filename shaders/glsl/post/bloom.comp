#version 460
// One downsampling or upsampling step of the bloom pyramid. The bloom is the mean of its levels (after Jimenez 2014).
// It has no threshold, so it only moves light and never adds any.
#include "lib/extensions.glsl"
#include "post/enlarge.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct BloomJob {
    uint source;
    uint target;
    float coarse_weight;  // on the way up, the weight of `source` against what `target` holds; 0 on the way down
};
layout(push_constant, scalar) uniform JobBlock { BloomJob job; };

vec3 shrunk(uint image, ivec2 pixel) {
    const vec4 WEIGHTS = vec4(1.0, 3.0, 3.0, 1.0) / 8.0;
    vec3 sum = vec3(0.0);
    [[unroll]] for (int tap = 0; tap < 16; tap++) {
        ivec2 offset = ivec2(tap & 3, tap >> 2);
        sum += WEIGHTS[offset.x] * WEIGHTS[offset.y] * load_clamped(image, 2 * pixel + offset - 1);
    }
    return sum;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(float_images[job.target])))) return;
    vec3 color;
    if (job.coarse_weight == 0.0) color = shrunk(job.source, pixel);
    else color = mix(load_clamped(job.target, pixel), enlarged(job.source, pixel), job.coarse_weight);
    imageStore(float_images[job.target], pixel, vec4(color, 1.0));
}
