// What the passes that fill the ambient grid share.
#include "ambient/grid.glsl"
#include "lib/fixed_sum.glsl"

// Each face sums these over its probes, by their weights: bounce light in three channels, and then
const uint SUM_SKY = 3u;       // the sky light that they found
const uint SUM_OPEN_SKY = 4u;  // what they would have found with nothing in the way
const uint SUM_WEIGHT = 5u;

// A tally tells how bright and how noisy a set of probes is. The whole view has one, and so has each lookout.
const uint TALLY_LIGHT = 0u;
const uint TALLY_ROOT_OF_LIGHT = 1u;
const uint TALLY_PROBES = 2u;
// Only one probe in this many adds to the whole view, or they would all wait for each other there.
const uint PROBES_PER_VIEW_PROBE = 8u;
// The low bits of a candidate for a lookout, which hold 1 more than its probe's index.
const uint CANDIDATE_PROBE_BITS = 20u;

struct AmbientProbe {
    vec3 position;  // clear of the surface
    uint normal;    // packed; NONE if it found no surface
    vec3 bounce;
    float sky;
    float open_sky;
    uint axis;  // of the face that it adds to
    float overlook;  // how much it says that the camera sees both sides of the walls here; a corner needs 1 on average
};
WRITABLE_ARRAY(AmbientProbes, AmbientProbe, 4);

struct AmbientJob {
    AmbientProbes probes;  // of this round
    WritableVec3s vantages;  // theirs
    FixedSums sums;  // with older probes faded
    FixedSums overlooks;  // one for each slot
    FixedSums tallies;
    FixedSums view_tally;
    Counters max_bounce;  // one float: the most that a probe may bring, or 0 for no limit
    uint first_probe;  // among all that have been traced, for random numbers
    float kept;        // the fraction of the sums that the next round starts from
    float max_coarsening_step;
    uint padding;
};
READ_ONLY_ARRAY(AmbientJobs, AmbientJob, 8);

// After those of a slot's lookouts comes the tally of the probes that see none.
uint lookout_tally(uint slot, uint lookout) {
    return slot * (AMBIENT_LOOKOUTS + 1u) + lookout;
}
