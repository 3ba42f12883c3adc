#version 460
// The `reflect` mode: direct light with hard shadows, and mirror and glass bounces.
#include "lib/extensions.glsl"
#include "kernels/accumulate.glsl"
#include "kernels/whitted.glsl"

vec4 sample_pixel(uvec2 pixel) {
    return vec4(shade_whitted(camera_ray(vec2(pixel) + launch.jitter, vec2(0.0)), false, MISS), 1.0);
}
