#version 460
// Depth of field. What lies before the plane of focus spreads over the rest, which is never spread over anything sharper.
#include "lib/extensions.glsl"
#include "realtime/lens.glsl"

const float MAX_TAPS = 192.0;
const float GOLDEN_ANGLE = 2.39996323;
// A wider blur is read from the halved picture.
const float MAX_FULL_SIZE_RADIUS = 6.0;

// The colour, and the circle of confusion.
vec4 tap_at(vec2 position, bool is_halved) {
    ivec2 pixel = clamp(ivec2(floor(position)), ivec2(0), lens_size() - 1);
    if (!is_halved) return vec4(source_at(pixel), blur_at(pixel).circle);
    uvec2 bits = job.halved.at[index_in(uvec2(lens_size() + 1) / 2u, pixel / 2)];
    return vec4(unpack_light(bits).rgb, unpackHalf2x16(extra_bits(bits)).x);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, lens_size()))) return;
    vec3 sharp = source_at(pixel);
    float own = blur_at(pixel).circle, radius = blur_around(pixel).z + 0.5;
    float taps = radius < 1.0 ? 0.0 : min(ceil(1.5 * PI * square(radius)), MAX_TAPS);

    // Each sum has a colour and its weight. A tap weighs the part of its circle's area that it stands for.
    vec4 near = vec4(0.0), far = vec4(sharp, 1.0) * (own > -1.0 ? 1e-4 : 0.0);
    for (float index = 0.5; index < taps; index++) {
        float away = radius * sqrt(index / taps), angle = mod(GOLDEN_ANGLE * index, 2.0 * PI) - PI;
        vec4 tap = tap_at(vec2(pixel) + 0.5 + away * vec2(cos(angle), sin(angle)), radius > MAX_FULL_SIZE_RADIUS);
        bool is_near = tap.a < -1.0;
        // Behind something near, the surroundings stand in for what it hides.
        float circle = max(is_near ? -tap.a : own < -1.0 ? -own : min(abs(tap.a), abs(own)), 0.5);
        float weight = saturate(circle + 0.5 - away) * square(radius) / (taps * (square(circle) + 1.0 / 12.0));
        if (is_near) near += weight * vec4(tap.rgb, 1.0);
        else far += weight * vec4(tap.rgb, 1.0);
    }
    vec3 in_front = near.a > 0.0 ? near.rgb / near.a : sharp, behind = far.a > 0.0 ? far.rgb / far.a : in_front;
    if (own > -1.0) behind = mix(sharp, behind, saturate(abs(own) - 0.5));
    imageStore(float_images[job.target], pixel, vec4(mix(behind, in_front, saturate(near.a)), 1.0));
}
