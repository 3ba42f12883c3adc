// Picks the lookouts of a corner of the ambient grid, and judges from their tallies whether a wall parts it.
#include "ambient/job.glsl"

// A lookout's light starts as if this many probes had found light there, and as much as the corner has.
const float PRIOR_FINDS = 2.0;
// A lookout is given up when its probes have faded to this many.
const float FADED_PROBES = 0.3;

vec3 load_tally(FixedSums tallies, uint tally) {
    uint first = tally * AMBIENT_TALLY_SUMS;
    return vec3(from_fixed(tallies.at[first]), from_fixed(tallies.at[first + 1u]), from_fixed(tallies.at[first + 2u]));
}

void store_tally(FixedSums tallies, uint tally, vec3 sums) {
    [[unroll]] for (uint sum = 0u; sum < AMBIENT_TALLY_SUMS; sum++) tallies.at[tally * AMBIENT_TALLY_SUMS + sum] = to_fixed(sums[sum]);
}

// About one probe in this many finds the light.
float rarity_of(vec3 tally) {
    return tally[TALLY_LIGHT] * tally[TALLY_PROBES] / max(square(tally[TALLY_ROOT_OF_LIGHT]), 1e-30);
}

void judge_sides(inout AmbientSides sides, vec3 tallies[AMBIENT_LOOKOUTS]) {
    vec3 all = vec3(0.0);
    [[unroll]] for (uint lookout = 0u; lookout < AMBIENT_LOOKOUTS; lookout++) all += tallies[lookout];
    float prior = PRIOR_FINDS * max(rarity_of(all), 1.0), mean = all[TALLY_LIGHT] / max(all[TALLY_PROBES], 1e-30);
    float darkest = FAR_AWAY, brightest = 0.0;
    [[unroll]] for (uint lookout = 0u; lookout < AMBIENT_LOOKOUTS; lookout++) {
        if ((sides.used & 1u << lookout) == 0u) continue;
        float light = (tallies[lookout][TALLY_LIGHT] + prior * mean) / (tallies[lookout][TALLY_PROBES] + prior);
        sides.lights[lookout] = light;
        if (light <= darkest) sides.darkest = lookout;
        if (light >= brightest) sides.brightest = lookout;
        darkest = min(darkest, light);
        brightest = max(brightest, light);
    }
    sides.parting = smoothstep(PARTING_CONTRAST.x, PARTING_CONTRAST.y, brightest / max(darkest, 1e-30));
}

// With `kept` of 0, the slot is left empty.
void update_lookouts(AmbientJob job, uint slot, float kept) {
    AmbientSides sides = frame.ambient.sides.at[slot];
    vec3 tallies[AMBIENT_LOOKOUTS], unseen = load_tally(job.tallies, lookout_tally(slot, AMBIENT_LOOKOUTS));
    uint weakest = 0u;
    float fewest_probes = FAR_AWAY;
    [[unroll]] for (uint lookout = 0u; lookout < AMBIENT_LOOKOUTS; lookout++) {
        tallies[lookout] = kept * load_tally(job.tallies, lookout_tally(slot, lookout));
        if (tallies[lookout][TALLY_PROBES] < FADED_PROBES) {
            tallies[lookout] = vec3(0.0);
            sides.used &= ~(1u << lookout);
        }
        if (tallies[lookout][TALLY_PROBES] < fewest_probes) {
            fewest_probes = tallies[lookout][TALLY_PROBES];
            weakest = lookout;
        }
    }

    // A new lookout takes a free place, or that of one which far fewer probes see. It starts with one probe's worth.
    bool is_taken = kept > 0.0 && sides.candidate != 0u && unseen[TALLY_PROBES] > 2.0 * fewest_probes;
    [[unroll]] for (uint lookout = 0u; lookout < AMBIENT_LOOKOUTS; lookout++) {
        if (is_taken && lookout == weakest) {
            uint probe_index = bitfieldExtract(sides.candidate, 0, int(CANDIDATE_PROBE_BITS)) - 1u;
            sides.lookouts[lookout] = job.vantages.at[probe_index];
            sides.used |= 1u << lookout;
            tallies[lookout] = unseen / unseen[TALLY_PROBES];
        }
        store_tally(job.tallies, lookout_tally(slot, lookout), tallies[lookout]);
    }
    store_tally(job.tallies, lookout_tally(slot, AMBIENT_LOOKOUTS), is_taken ? vec3(0.0) : kept * unseen);
    sides.candidate = 0u;
    judge_sides(sides, tallies);
    frame.ambient.sides.at[slot] = sides;
}
