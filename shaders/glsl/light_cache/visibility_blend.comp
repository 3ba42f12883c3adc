#version 460
// Blends this frame's light trials into what is known of each slot.
#include "lib/extensions.glsl"
#include "light_cache/pass.glsl"

const float KEPT_EACH_FRAME = 0.95;
// The limit makes a busy region notice within a few frames that a door has closed.
const float MAX_KEPT_TRIALS = 256.0;

void main() {
    uint slot = gl_GlobalInvocationID.x;
    vec2 known = job.visibility.at[slot], fresh = vec2(job.trial_sums.at[slot]);
    if (known.x + fresh.x == 0.0) return;
    job.trial_sums.at[slot] = uvec2(0u);
    float kept = min(KEPT_EACH_FRAME * known.x, MAX_KEPT_TRIALS), trials = kept + fresh.x;
    job.visibility.at[slot] = trials < 0.1 ? vec2(0.0) : vec2(trials, (kept * known.y + fresh.y / SEEN_STEPS) / trials);
}
