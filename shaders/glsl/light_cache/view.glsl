// What each view keeps for the light cache that all of them share.
#include "lib/fixed_sum.glsl"
#include "lib/math.glsl"

// How much light the view's training paths find, which tells how noisy they are, and when it changes suddenly.
struct LightLevel {
    // Of this round's light, its root and its fourth root, each spread over several sums so that few threads wait.
    uvec2 sums[LIGHT_LEVEL_MOMENTS * LIGHT_LEVEL_SUMS];
    vec3 means;        // of the same, over recent rounds
    float urgency;     // the fraction of their samples that the cells drop
    float min_frames;  // that a cell must average to be steady
    uint padding;
};
WRITABLE_ARRAY(LightLevels, LightLevel, 8);

// A diffuse ray of the last frame, from which a training path starts. Those rays are guided, so the cells behind a gap
// get as many samples as they have readers.
struct Restart {
    vec3 origin;
    uint direction;  // packed; 0 if there is none
};
WRITABLE_ARRAY(Restarts, Restart, 16);
