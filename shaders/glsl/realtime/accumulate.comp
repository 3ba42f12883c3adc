#version 460
// Temporal accumulation: blends this frame into the reprojected history. It leaves the mean and its standard error in
// the scratch array, for the filter.
#include "lib/extensions.glsl"
#include "realtime/history.glsl"
#include "realtime/pass.glsl"

// A sample is clamped to a multiple of the surrounding light: about this much for each frame of history. That loses a
// little energy, but removes fireflies.
const float FIREFLY_CLAMP = 100.0;
// A short history has no reliable variance, so this multiple of its second moment is added, and fades as it grows.
const float ASSUMED_VARIANCE = 3.0;
// For noise, the smoothest of four directions shows about a quarter of the variance.
const float SMOOTHEST_TO_VARIANCE = 4.0;
// Exact light keeps only the history that brings its relative noise down to this.
const float EXACT_LIGHT_NOISE = 0.02;
// And in motion at most this, since resampling blurs a history a little on every frame, which a shadow's edge would show.
const float MOVING_EXACT_FRAMES = 2.0;

// The neighbours of a texel, in order around it.
const ivec2 RING[8] = ivec2[](ivec2(1, 0), ivec2(1, 1), ivec2(0, 1), ivec2(-1, 1), ivec2(-1, 0), ivec2(-1, -1), ivec2(0, -1), ivec2(1, -1));

// The variance of a sample of direct light, from its neighbours. An edge or a slope is smooth in some direction, and
// noise is not. So a beam or a hard shadow is left sharp, even without any history.
float direct_variance(ivec2 texel, uvec2 own) {
    uvec2 size = job.signal.grid.size, around[8];
    [[unroll]] for (int tap = 0; tap < 8; tap++) {
        // At the picture's edge, the opposite neighbour stands in.
        ivec2 near = is_inside(texel + RING[tap], size) ? texel + RING[tap] : clamp(texel - RING[tap], ivec2(0), ivec2(size) - 1);
        around[tap] = job.signal.light.at[index_in(size, near)];
    }
    float smoothest = FAR_AWAY, mean = 0.0;
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        float bend = squared_length(unpack_light(own).rgb - 0.5 * (unpack_light(around[tap]).rgb + unpack_light(around[tap + 4]).rgb));
        smoothest = min(smoothest, bend);
        mean += 0.25 * bend;
    }
    // The shadow rays' results change twice around a hard shadow's edge, and more often in a penumbra.
    uint changes = 0u, differing = 0u;
    [[unroll]] for (int tap = 0; tap < 8; tap++) {
        changes += uint(extra_bits(around[tap] ^ around[(tap + 1) % 8]) != 0u);
        differing += uint(extra_bits(around[tap] ^ own) != 0u);
    }
    // Short of a penumbra or a speck, what differs in exact light is detail, such as a normal map.
    if (changes <= 2u && differing <= 5u && (extra_bits(own) & DIRECT_IS_EXACT) != 0u) return 0.0;
    return max(SMOOTHEST_TO_VARIANCE * smoothest, changes > 2u ? 2.0 * mean : 0.0);
}

void main() {
    Grid grid = job.signal.grid;
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(texel, grid.size)) return;
    uint index = index_in(grid.size, texel);
    if (chain_id_in(job.signal.gbuffer.at[gbuffer_index(grid, texel)], grid.signal) == NO_SIGNAL) {
        job.signal.scratch.at[index] = uvec2(0u);
        return;
    }
    History old = unpack_history(job.signal.scratch.at[index]);
    vec2 anti_lag = anti_lag_at(job.signal.anti_lag, grid, texel);
    uvec2 noisy = job.signal.light.at[index];
    vec3 light = unpack_light(noisy).rgb;

    // Decide how much history to keep.
    bool is_direct = grid.signal == SIGNAL_DIRECT;
    float variance = is_direct ? direct_variance(texel, noisy) : 0.0;
    float kept = min(old.frames, anti_lag.x);
    bool is_exact = is_direct && (extra_bits(noisy) & DIRECT_IS_EXACT) != 0u;
    if (is_exact) kept = min(kept, old.variance / max(square(EXACT_LIGHT_NOISE) * squared_length(old.mean), 1e-36));
    if (is_exact && shared_job.still_frames == 0u) kept = min(kept, MOVING_EXACT_FRAMES);
    float frames = kept + 1.0, weight = 1.0 / frames;

    // Blend.
    float clamped = is_exact ? 1.0 : min(FIREFLY_CLAMP * (frames + 4.0) * max(anti_lag.y, length(old.mean)) / max(length(light), 1e-30), 1.0);
    light *= clamped;
    variance = is_direct ? variance * square(clamped) : (1.0 - weight) * squared_length(light - old.mean);
    History history = History(mix(old.mean, light, weight), mix(old.variance, variance, weight), frames);
    float dither = dither_at(texel, shared_job.frame_index + 1u);
    job.signal.history.at[index] = pack_history(history, dither);
    if (has_gradients()) {
        uint own = texel_count(grid) + index;
        GradientSum sum = NO_GRADIENTS;
        add_gradient(sum, unpack_gradient(job.signal.scratch.at[own]), old.mean, 1.0 - weight);
        add_gradient(sum, unpack_gradient(job.signal.light.at[own]), light, weight);
        job.signal.history.at[own] = job.signal.scratch.at[own] = pack_gradient(mean_gradient(sum), dither);
    }

    variance = history.variance + (is_direct ? 0.0 : ASSUMED_VARIANCE * (history.variance + squared_length(history.mean)) / frames);
    // Once the history is full, TAA goes on averaging a still picture, so the filter can go on fading.
    float error = sqrt(variance / frames * min(MAX_HISTORY_FRAMES / float(shared_job.still_frames + 1u), 1.0));
    job.signal.scratch.at[index] = pack_light(vec4(history.mean, error));
}
