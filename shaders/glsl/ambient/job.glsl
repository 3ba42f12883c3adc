// What the passes that fill the ambient grid share.
#include "ambient/grid.glsl"
#include "lib/fixed_sum.glsl"

// Each face sums these over its probes, by their weights: bounce light in three channels, and then
const uint SUM_SKY = 3u;       // the sky light that they found
const uint SUM_OPEN_SKY = 4u;  // what they would have found with nothing in the way
const uint SUM_WEIGHT = 5u;

// The whole view sums these, which tell how noisy its probes are.
const uint VIEW_LIGHT = 0u;
const uint VIEW_ROOT_OF_LIGHT = 1u;
const uint VIEW_PROBES = 2u;
// Only one probe in this many adds to the whole view, or they would all wait for each other there.
const uint PROBES_PER_VIEW_PROBE = 8u;

struct AmbientJob {
    FixedSums sums;  // with older probes faded
    FixedSums view_sums;
    Counters max_bounce;  // one float: the most that a probe may bring, or 0 for no limit
    uint first_probe;  // among all that have been traced, for random numbers
    float kept;        // the fraction of the sums that the next round starts from
    float max_coarsening_step;
    uint padding;
};
READ_ONLY_ARRAY(AmbientJobs, AmbientJob, 8);
