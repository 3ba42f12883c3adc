#version 460
// Halves the picture, so that the sparse taps of a wide blur miss no small light. The extra bits are its circle of confusion.
#include "lib/extensions.glsl"
#include "realtime/lens.glsl"

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy), size = (lens_size() + 1) / 2;
    if (any(greaterThanEqual(texel, size))) return;
    vec3 sum = vec3(0.0);
    float circle = FAR_AWAY;
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 pixel = 2 * texel + ivec2(tap & 1, tap >> 1);
        sum += source_at(pixel);
        circle = min(circle, blur_at(pixel).circle);
    }
    job.halved.at[index_in(uvec2(size), texel)] = pack_light(0.25 * sum, packHalf2x16(vec2(circle, 0.0)), NEAREST);
}
