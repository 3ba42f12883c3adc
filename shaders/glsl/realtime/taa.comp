#version 460
// Temporal anti-aliasing (TAA) and upscaling (after Karis 2014). A sample counts towards the pixel that it falls in, so
// a still picture converges to the same box filter as `path`, at any render scale. Alpha holds the accumulated weight.
#include "lib/extensions.glsl"
#include "realtime/pass.glsl"

// How far a pixel's edge is softened while things move, in pixels.
const float MOVING_SOFTNESS = 0.1;
// History is resampled sharply, because its blur adds up over the frames.
const float SHARPNESS = 0.67;
const float OVERSHOOT = 1.3;
// The weight of the neighbouring samples, which fill a pixel that no sample falls in.
const float FALLBACK_WEIGHT = 0.02;

vec3 to_ycocg(vec3 c) {
    return vec3(0.25 * c.r + 0.5 * c.g + 0.25 * c.b, 0.5 * (c.r - c.b), 0.5 * c.g - 0.25 * (c.r + c.b));
}

vec3 from_ycocg(vec3 c) { return vec3(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z); }

// Keys's cubic.
vec4 cubic_weights(float t) {
    vec2 near = vec2(t, 1.0 - t);
    vec2 inner = ((2.0 - SHARPNESS) * near - (3.0 - SHARPNESS)) * near * near + 1.0;
    vec2 outer = -SHARPNESS * near * near.yx * near.yx;
    return vec4(outer.x, inner, outer.y);
}

// It filters the fourth root of the radiance, because bright areas would otherwise grow.
vec4 resample_history(vec2 place, ivec2 size) {
    ivec2 corner = ivec2(floor(place));
    vec2 fraction = place - vec2(corner);
    if (fraction == vec2(0.0)) return imageLoad(float_images[job.source], clamp(corner, ivec2(0), size - 1));
    vec4 across = cubic_weights(fraction.x), down = cubic_weights(fraction.y);
    vec4 sum = vec4(0.0), lowest = vec4(FAR_AWAY), highest = vec4(0.0);
    [[unroll]] for (int tap = 0; tap < 16; tap++) {
        ivec2 offset = ivec2(tap & 3, tap >> 2);
        vec4 texel = imageLoad(float_images[job.source], clamp(corner + offset - 1, ivec2(0), size - 1));
        texel.rgb = sqrt(sqrt(texel.rgb));
        sum += across[offset.x] * down[offset.y] * texel;
        if (offset.x % 3 != 0 && offset.y % 3 != 0) {
            lowest = min(lowest, texel);
            highest = max(highest, texel);
        }
    }
    // A little overshoot keeps detail, and more would ring around bright things.
    sum = clamp(sum, lowest / OVERSHOOT, OVERSHOOT * highest);
    return vec4(sum.rgb * sum.rgb * sum.rgb * sum.rgb, sum.a);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(float_images[job.target]);
    if (!is_inside(pixel, uvec2(size))) return;
    uint colors = job.colors, motions = job.realtime.at[0].scratch;
    bool is_still = job.realtime.at[0].is_still != 0u;
    vec2 scale = vec2(frame.size) / vec2(size), center = (vec2(pixel) + 0.5) * scale;
    if (job.realtime.at[0].debug_view != 0u) {
        imageStore(float_images[job.target], pixel, imageLoad(float_images[colors], ivec2(center)));
        return;
    }

    float softness = is_still ? 0.01 : MOVING_SOFTNESS;
    vec4 fresh = vec4(0.0), nearest = vec4(0.0, 0.0, FAR_AWAY, 0.0), fallback = vec4(0.0);
    vec3 lowest = vec3(FAR_AWAY), highest = vec3(-FAR_AWAY);
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 wanted = ivec2(center) + ivec2(tap % 3, tap / 3) - 1;
        ivec2 texel = clamp(wanted, ivec2(0), ivec2(frame.size) - 1);
        vec3 color = imageLoad(float_images[colors], texel).rgb;
        vec2 away = abs(vec2(wanted) + job.realtime.at[0].jitter - center);
        vec2 box = clamp(0.5 + (0.5 - away / scale) / (2.0 * softness), 0.0, 1.0), tent = max(1.0 - away, 0.0);
        fresh += box.x * box.y * vec4(color, 1.0);
        fallback += tent.x * tent.y * vec4(color, 1.0);
        lowest = min(lowest, to_ycocg(color));
        highest = max(highest, to_ycocg(color));
        // Takes the motion of the nearest surface, so that an edge moves with the foreground.
        vec4 motion = imageLoad(float_images[motions], texel);
        if (motion.z < nearest.z) nearest = motion;
    }

    vec4 history = vec4(0.0);
    vec2 place = vec2(pixel) + nearest.xy * vec2(size);
    if (job.realtime.at[0].max_taa_frames > 0.0 && is_inside(ivec2(round(place)), uvec2(size))) {
        history = resample_history(place, size);
        float kept = imageLoad(float_images[motions], ivec2(center)).w;
        history.a = min(history.a, min(job.realtime.at[0].max_taa_frames, 1.0 + kept) * scale.x * scale.y);
        if (!is_still) history.rgb = max(from_ycocg(clamp(to_ycocg(history.rgb), lowest, highest)), 0.0);
    }
    fresh += FALLBACK_WEIGHT * scale.x * scale.y / (1.0 + history.a) * fallback;
    float weight = history.a + fresh.a;
    imageStore(float_images[job.target], pixel, vec4((history.a * history.rgb + fresh.rgb) / weight, weight));
}
