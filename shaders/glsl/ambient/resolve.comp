#version 460
// Turns each corner's sums into the light of its faces, fades them, and frees the corners that have faded.
#include "lib/extensions.glsl"
#include "ambient/lookouts.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;
layout(push_constant, scalar) uniform JobBlock { AmbientJob job; };

const float FADED_WEIGHT = 0.01;
// Each face gets this many probes' worth of its corner's mean, which is all that one without probes has.
const float BORROWED_WEIGHT = 6.0;
// A face with this weight counts half as much as one that is certain.
const float HALF_TRUSTED_WEIGHT = 16.0;

// Cells grow once fewer probes than about one in this many find the light, so that each gets as many that do.
const float MAX_FINE_RARITY = 8.0;
const float MAX_COARSENING = 2.5;

// A probe may bring this fraction of all the light so far: truncated importance sampling (Ionides 2008), whose bias
// fades as probes add up. One firefly would light a whole cell.
const float MAX_PROBE_SHARE = 1.0 / 16.0;

void adapt_to_noise() {
    vec3 tally = load_tally(job.view_tally, 0u);
    store_tally(job.view_tally, 0u, job.kept * tally);
    float wanted = min(0.5 * log2(max(rarity_of(tally) / MAX_FINE_RARITY, 1.0)), MAX_COARSENING);
    // Where light is hard to find, all of it comes in rare probes, and larger cells spread them out.
    job.max_bounce.at[0] = floatBitsToUint(MAX_PROBE_SHARE * exp2(2.0 * wanted) * float(PROBES_PER_VIEW_PROBE) * tally[TALLY_LIGHT]);
    float old = uintBitsToFloat(frame.ambient.coarsening.at[0]);
    frame.ambient.coarsening.at[0] = floatBitsToUint(clamp(wanted, old - job.max_coarsening_step, old + job.max_coarsening_step));
}

struct FaceSums {
    vec3 bounce;
    vec3 rest;  // the sky, the open sky and the weight
};

FaceSums load_sums(uint face) {
    float sums[AMBIENT_SUMS];
    [[unroll]] for (uint sum = 0u; sum < AMBIENT_SUMS; sum++) sums[sum] = from_fixed(job.sums.at[face * AMBIENT_SUMS + sum]);
    return FaceSums(vec3(sums[0], sums[1], sums[2]), vec3(sums[SUM_SKY], sums[SUM_OPEN_SKY], sums[SUM_WEIGHT]));
}

void main() {
    uint slot = gl_GlobalInvocationID.x, first = slot * AMBIENT_FACES;
    if (slot == 0u) adapt_to_noise();
    if (frame.ambient.keys.at[slot] == 0u) return;
    FaceSums all = FaceSums(vec3(0.0), vec3(0.0));
    for (uint face = first; face < first + AMBIENT_FACES; face++) {
        FaceSums own = load_sums(face);
        all = FaceSums(all.bounce + own.bounce, all.rest + own.rest);
    }
    float borrowed = min(BORROWED_WEIGHT / max(all.rest.z, 1e-30), 1.0);
    for (uint face = first; face < first + AMBIENT_FACES; face++) {
        FaceSums own = load_sums(face);
        vec3 rest = own.rest + borrowed * all.rest, bounce = (own.bounce + borrowed * all.bounce) / max(rest.z, 1e-30);
        float sky = rest.y > 0.0 ? min(rest.x / rest.y, 1.0) : 0.0;
        frame.ambient.faces.at[face] = AmbientFace(pack_light(vec4(bounce, sky)), rest.z / (rest.z + HALF_TRUSTED_WEIGHT));
    }

    float kept = all.rest.z < FADED_WEIGHT ? 0.0 : job.kept;
    if (kept == 0.0) frame.ambient.keys.at[slot] = 0u;
    float overlook = from_fixed(job.overlooks.at[slot]);
    job.overlooks.at[slot] = to_fixed(kept * overlook);
    // It takes less to keep lookouts than to get them, so that they do not come and go.
    bool has_lookouts = frame.ambient.sides.at[slot].used != 0u, is_overlooked = overlook >= (has_lookouts ? 0.5 : 1.0) * all.rest.z;
    if (overlook > 0.0 || has_lookouts) update_lookouts(job, slot, is_overlooked ? kept : 0.0);
    for (uint sum = first * AMBIENT_SUMS; sum < (first + AMBIENT_FACES) * AMBIENT_SUMS; sum++) {
        job.sums.at[sum] = to_fixed(kept * from_fixed(job.sums.at[sum]));
    }
}
