// Path guiding: for each region in view, a histogram of the directions that its bounce light has come from.
//
// It holds only what stands out from cosine sampling, such as a doorway or a patch of sun, so even light is left alone.
#include "lib/fixed_sum.glsl"
#include "lib/grid.glsl"
#include "lib/warps.glsl"
#include "light/cdf.glsl"

struct GuideSlot {
    uint request;  // a region that wants this slot, which is free
    uint fresh_samples;
    float samples;  // in the sums, with older ones faded
    float total;    // of the sums after the last update
    float probability;  // of drawing a ray from the histogram
    uint idle_frames;
};
WRITABLE_ARRAY(GuideSlots, GuideSlot, 8);

struct Guide {
    Counters regions;  // 0 for a free slot
    GuideSlots slots;
    FixedSums sums;    // of the samples' contributions
    Counters peaks;    // the bits of the highest radiance
    Floats cdfs;
    uint bucket_mask;
    uint padding;
};

const uint GUIDE_SIDE = 16u;
const uint GUIDE_BUCKET_SLOTS = 4u;

// NONE if the region has no slot yet, and then it asks for one. Only the update gives slots away, so that the order of
// the threads does not matter.
uint find_guide_slot(Guide guide, uint region) {
    uint found = NONE, free_slot = NONE;
    [[unroll]] for (uint step = 0u; step < GUIDE_BUCKET_SLOTS; step++) {
        uint slot = (region & guide.bucket_mask) * GUIDE_BUCKET_SLOTS + step, held = guide.regions.at[slot];
        if (held == region) found = slot;
        if (held == 0u) free_slot = slot;
    }
    if (found == NONE && free_slot != NONE) atomicMax(guide.slots.at[free_slot].request, region);
    return found;
}

// The bins tile an equal-area map of the sphere (Clarberg 2008).
uint guide_bin(vec3 direction) {
    vec3 size = abs(direction);
    float radius = sqrt(max(1.0 - size.y, 0.0)), turn = atan(size.z, size.x + 1e-20) * (2.0 / PI);
    vec2 place = radius * vec2(1.0 - turn, turn);
    if (direction.y < 0.0) place = 1.0 - place.yx;
    place = mix(place, -place, lessThan(direction.xz, vec2(0.0)));
    uvec2 bin = min(uvec2(max(0.5 + 0.5 * place, 0.0) * float(GUIDE_SIDE)), GUIDE_SIDE - 1u);
    return bin.y * GUIDE_SIDE + bin.x;
}

vec3 direction_in_bin(uint bin, vec2 u) {
    vec2 place = 2.0 * (vec2(bin % GUIDE_SIDE, bin / GUIDE_SIDE) + u) / float(GUIDE_SIDE) - 1.0, size = abs(place);
    float side = 1.0 - size.x - size.y, radius = 1.0 - abs(side);
    float angle = 0.25 * PI * (1.0 + (size.y - size.x) / max(radius, 1e-20));
    vec2 around = sign(place) * vec2(cos(angle), sin(angle)) * radius * sqrt(2.0 - square(radius));
    return normalize(vec3(around.x, sign(side) * (1.0 - square(radius)), around.y));
}

vec3 sample_guide(Guide guide, uint slot, vec2 u) {
    uint bin = sample_bin(guide.cdfs, slot * (GUIDE_BINS + 1u), GUIDE_BINS, u.x);
    // Rounding must not take the direction out of its bin, whose neighbour may have no density.
    return direction_in_bin(bin, clamp(u, 0.002, 0.998));
}

float guide_pdf(Guide guide, uint slot, vec3 direction) {
    return bin_probability(guide.cdfs, slot * (GUIDE_BINS + 1u), guide_bin(direction)) * (float(GUIDE_BINS) / (4.0 * PI));
}

// `contribution` is the `radiance` that a ray found, times its weight.
void teach_guide(Guide guide, uint slot, vec3 direction, float radiance, float contribution) {
    atomicAdd(guide.slots.at[slot].fresh_samples, 1u);
    uint index = slot * GUIDE_BINS + guide_bin(direction);
    add_to_sum(guide.sums, index, contribution);
    // Floats that are not negative sort as their bits do.
    atomicMax(guide.peaks.at[index], floatBitsToUint(abs(radiance)));
}
