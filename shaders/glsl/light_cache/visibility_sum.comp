#version 460
// Counts each light trial towards the nodes that its descent went through.
#define DENOISED
#define TRAINS_LIGHT_CACHE
#include "lib/extensions.glsl"
#include "light/bvh.glsl"
#include "light_cache/pass.glsl"

// A region that only grazes a surface gets few trials of its own, so each also counts for one within half a width.
uint region_nearby(Receiver receiver, uint bits) {
    vec3 shift = vec3(uvec3(bits, bits >> 10, bits >> 20) & 1023u) / 1024.0 - 0.5;
    return region_at(receiver.position + shift * REGION_CELLS * cell_size_at(receiver.position), receiver_normal(receiver));
}

void count_trial(uint region, uint node, uint seen_steps) {
    uint slot = visibility_slot(region, node);
    atomicAdd(job.trial_sums.at[slot].x, 1u);
    if (seen_steps != 0u) atomicAdd(job.trial_sums.at[slot].y, seen_steps);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.path_count * TRIAL_VERTICES) return;
    LightTrial trial = job.trials.at[index];
    if (trial.leaf == NONE) return;
    Receiver receiver = Receiver(trial.position, trial.normal);
    Descent whole = descent_to(trial.leaf, receiver, trial.region);
    if (!exceeds(whole.probabilities.x, 0.0)) return;

    // What is wanted is the visible fraction of a node's importance. Descents below it avoid what is hidden, so a light
    // that was seen counts as often as importance alone would have picked it.
    float whole_ratio = whole.probabilities.x / descent_probability(whole);
    float dither = to_unit_interval(hash(job.first_path, index)), pick = 0.0;
    uint nearby = region_nearby(receiver, hash(index, job.first_path));
    for (Descent part = start_descent(0u, trial.region, false); part.steps < LEARNT_STEPS && can_descend(part);) {
        step_down(part, receiver.position, receiver_normal(receiver), trial.leaf, pick);
        float seen = min(whole_ratio * descent_probability(part) / part.probabilities.x, 1.0 / EXPLORATION);
        uint seen_steps = trial.is_seen != 0u ? uint(seen * SEEN_STEPS + dither) : 0u;
        count_trial(trial.region, part.node, seen_steps);
        if (nearby != trial.region) count_trial(nearby, part.node, seen_steps);
    }
}
