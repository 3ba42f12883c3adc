// How much of each node of the light BVH has been seen from each region (after Vévoda et al. 2018).
//
// The table has no keys. Two entries that share a slot only steer each other's samples, which adds noise but no bias.
#include "lib/grid.glsl"

// Only the first steps of a descent are learnt. Deeper nodes get too few samples, and would crowd the table.
const uint LEARNT_STEPS = 5u;
// The doubt about a node that has never been seen falls to 1/e in this many trials.
const float TRIALS_TO_DOUBT = 3.0;
// A light counts as wholly visible if this fraction of a region sees it, or its beams would be noisy.
const float MIN_WHOLLY_VISIBLE = 0.125;

// How often a light is picked without regard to what is known. That is how a light that has appeared is found.
#if defined(TRAINS_LIGHT_CACHE)
const float EXPLORATION = 0.25;
#else
const float EXPLORATION = 0.002;
#endif

uint visibility_slot(uint region, uint node) {
    return (region ^ frame.lights.nodes.at[node].key) * 0x9e3779b9u >> 32u - VISIBILITY_SLOT_BITS;
}

// The factor on a node's importance.
float learnt_visibility(uint region, uint node, bool is_leaf) {
    vec2 trials_and_fraction = frame.light_visibility.at[visibility_slot(region, node)];
    float fraction = trials_and_fraction.y / (is_leaf ? MIN_WHOLLY_VISIBLE : 1.0);
    return clamp(max(fraction, exp(-trials_and_fraction.x / TRIALS_TO_DOUBT)), 1e-7, 1.0);
}
