#version 460
// Turns each region's sums into a distribution, and fades them. A workgroup has one slot.
#include "lib/extensions.glsl"
#include "realtime/guide.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;
layout(push_constant, scalar) uniform JobBlock { Guide guide; };
WRITABLE_ARRAY(WritableFloats, float, 4);

const uint BINS_PER_THREAD = GUIDE_BINS / GUIDE_THREADS;
const uint MAX_IDLE_FRAMES = 16u;
const float KEPT_EACH_FRAME = 0.94;
// Cosine sampling gives a bin at most 4 in 256 of its rays.
const float EVEN_FRACTION = 5.0 / float(GUIDE_BINS);
const float MAX_GUIDED = 0.7;

shared vec2 parts[GUIDE_THREADS];

// The sum over the threads, and in `before` over those before this one.
vec2 sum_over_threads(vec2 own, out vec2 before) {
    barrier();
    parts[gl_LocalInvocationIndex] = own;
    barrier();
    vec2 sum = before = vec2(0.0);
    for (uint thread = 0u; thread < GUIDE_THREADS; thread++) {
        if (thread == gl_LocalInvocationIndex) before = sum;
        sum += parts[thread];
    }
    return sum;
}

void main() {
    uint slot = gl_WorkGroupID.x, first_bin = gl_LocalInvocationIndex * BINS_PER_THREAD;
    GuideSlot state = guide.slots.at[slot];
    uint region = guide.regions.at[slot];
    // Every thread must have read these before the first one writes them.
    memoryBarrierBuffer();
    barrier();
    if (region == 0u) {
        if (first_bin == 0u && state.request != 0u) {
            guide.regions.at[slot] = state.request;
            guide.slots.at[slot].request = 0u;
        }
        return;
    }

    // The best probability for a bin goes with the root of its second moment, which is about its sum times its peak.
    float sums[BINS_PER_THREAD], peaks[BINS_PER_THREAD], weights[BINS_PER_THREAD];
    vec2 own = vec2(0.0), before;
    [[unroll]] for (uint step = 0u; step < BINS_PER_THREAD; step++) {
        sums[step] = from_fixed(guide.sums.at[slot * GUIDE_BINS + first_bin + step]);
        peaks[step] = uintBitsToFloat(guide.peaks.at[slot * GUIDE_BINS + first_bin + step]);
        weights[step] = sqrt(sums[step]) * sqrt(peaks[step]);
        own += vec2(sums[step], weights[step]);
    }
    vec2 totals = sum_over_threads(own, before);

    // Keep what stands out from both even light and the noise of few samples.
    float fresh_samples = float(state.fresh_samples), samples = state.samples + fresh_samples;
    float excess = 0.0;
    [[unroll]] for (uint step = 0u; step < BINS_PER_THREAD; step++) {
        weights[step] = max(weights[step] / max(totals.y, 1e-30) - EVEN_FRACTION - 2.0 / max(samples, 1.0), 0.0);
        excess += weights[step];
    }
    excess = sum_over_threads(vec2(excess), before).x;

    // Sums that are far brighter than this frame's are of a light that has gone out, and fade faster.
    float fresh_mean = (totals.x - state.total) / max(fresh_samples, 1.0), mean = totals.x / max(samples, 1.0);
    float kept = fresh_samples > 0.0 ? clamp(4.0 * fresh_mean / max(mean, 1e-30), 0.5, KEPT_EACH_FRAME) : KEPT_EACH_FRAME;
    uint idle_frames = fresh_samples > 0.0 ? 0u : state.idle_frames + 1u;
    if (idle_frames > MAX_IDLE_FRAMES) kept = 0.0;

    WritableFloats cdfs = WritableFloats(guide.cdfs);
    float running = before.x;
    [[unroll]] for (uint step = 0u; step < BINS_PER_THREAD; step++) {
        uint bin = first_bin + step;
        cdfs.at[slot * (GUIDE_BINS + 1u) + bin] = running < excess ? running / excess : 1.0;
        running += weights[step];
        guide.sums.at[slot * GUIDE_BINS + bin] = to_fixed(kept * sums[step]);
        guide.peaks.at[slot * GUIDE_BINS + bin] = floatBitsToUint(kept * peaks[step]);
    }
    if (first_bin != 0u) return;
    cdfs.at[slot * (GUIDE_BINS + 1u) + GUIDE_BINS] = 1.0;
    if (kept == 0.0) guide.regions.at[slot] = idle_frames = 0u;
    float probability = kept > 0.0 ? min(1.2 * excess, MAX_GUIDED) : 0.0;
    guide.slots.at[slot] = GuideSlot(0u, 0u, kept * samples, kept * totals.x, probability, idle_frames);
}
