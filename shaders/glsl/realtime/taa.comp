#version 460
// Temporal anti-aliasing (TAA) and upscaling (after Karis 2014, with the locks of AMD's FSR 2). A sample counts towards
// the pixel that it falls in, so a still picture converges to the same box filter as `path`, at any render scale.
#include "lib/extensions.glsl"
#include "realtime/taa.glsl"

// How far a pixel's edge is softened while things move, in pixels.
const float MOVING_SOFTNESS = 0.1;
// History is resampled sharply, because its blur adds up over the frames.
const float SHARPNESS = 0.6;
const float OVERSHOOT = 1.3;
// The weight of the neighbouring samples, which fill a pixel that no sample falls in.
const float FALLBACK_WEIGHT = 0.02;
// Samples that are this many pixels apart leave no pixel without one.
const float GAPLESS_SPACING = 0.7;
// While pixels have had fewer samples than this, those that got one would stand out as dots, so all take the fallback.
const vec2 SHARP_WEIGHT = vec2(0.15, 0.35);
// A sample is of something thin if it differs from both its neighbours on one axis by this factor.
const float THIN_CONTRAST = 1.2;
// A lock holds only where all the samples move alike to within this many pixels, so that nothing leaves a trail.
const float MAX_LOCKED_PARALLAX = 0.25;
// And only while anti-lag leaves this many frames, since a change of light must show.
const float MIN_LOCKED_FRAMES = 8.0;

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

struct PixelHistory {
    vec3 color;
    float weight;
    uint lock;
};

PixelHistory resample_history(ivec2 pixel, vec2 motion, ivec2 size) {
    if (motion == vec2(0.0)) {
        vec4 film = imageLoad(float_images[job.film], pixel);
        return PixelHistory(film.rgb, film.a, floatBitsToUint(film.a) & LOCK_MASK);
    }
    ivec2 corner = pixel + ivec2(floor(motion));
    vec4 across = cubic_weights(fract(motion.x)), down = cubic_weights(fract(motion.y));
    vec4 sum = vec4(0.0), lowest = vec4(FAR_AWAY), highest = vec4(0.0);
    [[unroll]] for (int tap = 0; tap < 16; tap++) {
        ivec2 offset = ivec2(tap & 3, tap >> 2);
        vec4 texel = unpack_light(job.history.at[index_in(uvec2(size), clamp(corner + offset - 1, ivec2(0), size - 1))]);
        sum += across[offset.x] * down[offset.y] * texel;
        if (offset.x % 3 != 0 && offset.y % 3 != 0) {
            lowest = min(lowest, texel);
            highest = max(highest, texel);
        }
    }
    // A little overshoot keeps detail, and more would ring around bright things.
    sum = clamp(sum, lowest / OVERSHOOT, OVERSHOOT * highest);
    uvec2 nearest = job.history.at[index_in(uvec2(size), clamp(pixel + ivec2(round(motion)), ivec2(0), size - 1))];
    return PixelHistory(sum.rgb * sum.rgb * sum.rgb * sum.rgb, sum.a, extra_bits(nearest) & LOCK_MASK);
}

// This frame's 3×3 samples around a pixel.
struct Neighborhood {
    vec4 inside;    // the sum of those that fall in the pixel, and their weight
    vec4 fallback;  // the same for a tent filter over all
    vec3 lowest;    // in YCoCg
    vec3 highest;
    vec2 motion;    // of the nearest surface, so that an edge moves with the foreground
    float parallax;
    float kept_frames;
    bool is_thin;
    bool is_reactive;
};

bool is_ridge(float before, float middle, float after) {
    return middle > THIN_CONTRAST * max(before, after) || THIN_CONTRAST * middle < min(before, after);
}

// `center` is in samples, and `scale` is the samples for each pixel.
Neighborhood gather(vec2 center, vec2 scale, float softness) {
    Neighborhood found = Neighborhood(vec4(0.0), vec4(0.0), vec3(FAR_AWAY), vec3(-FAR_AWAY), vec2(0.0), 0.0, 0.0, false, false);
    ivec2 middle = ivec2(round(center - shared_job.jitter));
    vec2 slowest = vec2(FAR_AWAY), fastest = vec2(-FAR_AWAY);
    float lumas[9], nearest_depth = FAR_AWAY;
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 wanted = middle + ivec2(tap % 3, tap / 3) - 1;
        uint index = index_in(frame.size, clamp(wanted, ivec2(0), ivec2(frame.size) - 1));
        vec4 color = unpack_light(job.colors.at[index]);
        vec2 away = abs(vec2(wanted) + shared_job.jitter - center);
        vec2 box = clamp(0.5 + (0.5 - away / scale) / (2.0 * softness), 0.0, min(0.5 / softness, 1.0)), tent = max(1.0 - away, 0.0);
        found.inside += box.x * box.y * vec4(color.rgb, 1.0);
        found.fallback += tent.x * tent.y * vec4(color.rgb, 1.0);
        vec3 ycocg = to_ycocg(color.rgb);
        found.lowest = min(found.lowest, ycocg);
        found.highest = max(found.highest, ycocg);
        lumas[tap] = ycocg.x;
        if (tap == 4) found.kept_frames = color.a;
        found.is_reactive = found.is_reactive || color.a == 0.0;

        uvec2 bits = shared_job.signals[SIGNAL_DIRECT].motion.at[index];
        vec2 motion = unpackHalf2x16(bits.x) / scale;
        slowest = min(slowest, motion);
        fastest = max(fastest, motion);
        if (uintBitsToFloat(bits.y) < nearest_depth) {
            nearest_depth = uintBitsToFloat(bits.y);
            found.motion = motion;
        }
    }
    found.parallax = distance(slowest, fastest);
    found.is_thin = is_ridge(lumas[3], lumas[4], lumas[5]) || is_ridge(lumas[1], lumas[4], lumas[7]);
    return found;
}

// A lower scale has fewer samples for each pixel, so it keeps more frames.
float max_history_weight(float kept_frames, float density) {
    return min(shared_job.max_taa_frames * inversesqrt(sqrt(density)), kept_frames) * density;
}

// Where all the samples are equal, the clamp would give any history without a lock their value.
bool resolves_as_flat(ivec2 pixel, ivec2 size, vec2 center, vec2 scale) {
    ivec2 middle = ivec2(round(center - shared_job.jitter)), last = ivec2(frame.size) - 1;
    uint index = index_in(frame.size, clamp(middle, ivec2(0), last));
    uvec2 own = job.colors.at[index], differences = uvec2(0u);
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        differences |= own ^ job.colors.at[index_in(frame.size, clamp(middle + ivec2(tap % 3, tap / 3) - 1, ivec2(0), last))];
    }
    vec2 motion = unpackHalf2x16(shared_job.signals[SIGNAL_DIRECT].motion.at[index].x) / scale;
    uvec2 history = job.history.at[index_in(uvec2(size), clamp(pixel + ivec2(round(motion)), ivec2(0), size - 1))];
    if (differences != uvec2(0u) || (extra_bits(history) & LOCK_MASK) != 0u) return false;

    float density = scale.x * scale.y;
    float weight = min(unpack_light(history).a, max_history_weight(unpack_light(own).a + 1.0, density)) + density;
    imageStore(float_images[job.film], pixel, vec4(unpack_light(own).rgb, uintBitsToFloat(floatBitsToUint(weight) & ~LOCK_MASK)));
    return true;
}

vec3 debug_color(ivec2 texel, vec2 scale) {
    uint index = index_in(frame.size, texel);
    if (shared_job.debug_view != DEBUG_MOTION) return unpack_light(job.colors.at[index]).rgb;
    return vec3(-unpackHalf2x16(shared_job.signals[SIGNAL_DIRECT].motion.at[index].x) / scale, 0.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(float_images[job.film]);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 scale = vec2(frame.size) / vec2(size), center = (vec2(pixel) + 0.5) * scale;
    if (shared_job.debug_view != DEBUG_NONE) {
        imageStore(float_images[job.film], pixel, vec4(debug_color(min(ivec2(center), ivec2(frame.size) - 1), scale), 0.0));
        return;
    }
    if (job.is_sparse != 0u && resolves_as_flat(pixel, size, center, scale)) return;
    bool is_still = shared_job.still_frames != 0u;
    // A sample is widened over the gaps that the frames so far have left between theirs.
    float density = scale.x * scale.y, gap = inversesqrt(max_history_weight(FAR_AWAY, density) + density) - GAPLESS_SPACING;
    Neighborhood around = gather(center, scale, max(is_still ? 0.01 : MOVING_SOFTNESS, density < 1.0 ? gap : 0.0));
    bool may_lock = around.parallax < MAX_LOCKED_PARALLAX && around.kept_frames >= MIN_LOCKED_FRAMES;

    PixelHistory history = PixelHistory(vec3(0.0), 0.0, 0u);
    if (shared_job.max_taa_frames > 0.0 && !around.is_reactive && all(lessThan(uvec2(pixel + ivec2(round(around.motion))), uvec2(size)))) {
        history = resample_history(pixel, around.motion, size);
        // Where the light has changed, a frame is kept for anti-aliasing, but only if the clamp then corrects it.
        float kept_frames = around.kept_frames + (is_still ? 0.0 : 1.0);
        history.weight = min(history.weight, max_history_weight(kept_frames, density));
        bool is_trusted = shared_job.is_settled != 0u || (may_lock && history.lock > 0u);
        if (!is_trusted) history.color = max(from_ycocg(clamp(to_ycocg(history.color), around.lowest, around.highest)), 0.0);
    }
    vec4 fresh = around.inside + FALLBACK_WEIGHT * density / (1.0 + history.weight) * around.fallback;
    fresh = mix(density * around.fallback, fresh, smoothstep(SHARP_WEIGHT.x, SHARP_WEIGHT.y, history.weight + density));
    float weight = history.weight + fresh.a;

    // Jitter meets a thin thing again within a few frames, which renews its lock.
    uint lock = !may_lock ? 0u : around.is_thin ? min(uint(2.5 / scale.y), LOCK_MASK) : max(history.lock, 1u) - 1u;
    float alpha = uintBitsToFloat(floatBitsToUint(weight) & ~LOCK_MASK | lock);
    imageStore(float_images[job.film], pixel, vec4((history.weight * history.color + fresh.rgb) / weight, alpha));
}
