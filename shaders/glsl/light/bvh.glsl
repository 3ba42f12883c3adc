// Picks among lamps and emitters by brightness over squared distance (after Conty Estevez and Kulla 2018).
#include "lib/frame.glsl"

bool is_leaf(uint node) {
    return frame.lights.nodes.at[node].next == node + 1u;
}

// The probability of going from `parent` to its left child. Neither side is ever ruled out.
float left_probability(uint parent, vec3 position) {
    LightNode left = frame.lights.nodes.at[parent + 1u], right = frame.lights.nodes.at[left.next];
    vec2 distances = vec2(distance(left.center, position), distance(right.center, position));
    distances = max(distances, vec2(left.radius, right.radius));
    distances /= max(max(distances.x, distances.y), 1e-30);
    vec2 importance = vec2(left.intensity, right.intensity) * distances.yx * distances.yx + 1e-30;
    return clamp(importance.x / (importance.x + importance.y), 1e-3, 1.0 - 1e-3);
}

uint pick_leaf(vec3 position, float pick, out float probability) {
    uint node = 0u;
    probability = 1.0;
    // Where a subtree ends follows from its parent, which saves waiting for a read on each level.
    for (uint end = frame.lights.node_count; end > node + 1u;) {
        float left = left_probability(node, position);
        bool goes_left = pick < left;
        probability *= goes_left ? left : 1.0 - left;
        pick = min(goes_left ? pick / left : (pick - left) / (1.0 - left), BELOW_ONE);
        uint middle = frame.lights.nodes.at[node + 1u].next;
        end = goes_left ? middle : end;
        node = goes_left ? node + 1u : middle;
    }
    return node;
}

float leaf_probability(uint node, vec3 position) {
    float probability = 1.0;
    while (node != 0u) {
        uint parent = frame.lights.nodes.at[node].parent;
        float left = left_probability(parent, position);
        probability *= node == parent + 1u ? left : 1.0 - left;
        node = parent;
    }
    return probability;
}
