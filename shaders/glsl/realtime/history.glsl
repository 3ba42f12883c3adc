// What a texel has gathered over the frames, in 8 bytes. All of it is rounded at random, so that small steps add up.
#include "lib/packing.glsl"

struct History {
    vec3 mean;
    float variance;  // of one frame's sample
    float frames;
};

const float MAX_HISTORY_FRAMES = 255.0;
// The variance is kept relative to the squared mean, in this many steps for each factor of 2.
const float VARIANCE_STEPS = 8.0;

uvec2 pack_history(History history, float dither) {
    float ratio = history.variance / max(dot(history.mean, history.mean), 1e-36);
    uint variance = uint(clamp(VARIANCE_STEPS * log2(max(ratio, 1e-30)) + 128.0 + dither, 0.0, 255.0));
    return pack_light(history.mean, variance | uint(min(history.frames + dither, MAX_HISTORY_FRAMES)) << 8, dither);
}

History unpack_history(uvec2 bits) {
    vec3 mean = unpack_light(bits).rgb;
    uint variance = extra_bits(bits) & 0xffu;
    float ratio = variance == 0u ? 0.0 : exp2((float(variance) - 128.0) / VARIANCE_STEPS);
    return History(mean, ratio * dot(mean, mean), float(extra_bits(bits) >> 8));
}
