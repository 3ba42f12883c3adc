// Picks among lamps and emitters by a bound on what each node can give a receiver (Conty Estevez and Kulla 2018).
#include "lib/frame.glsl"

// Where light is wanted.
struct Receiver {
    vec3 position;
    uint normal;  // packed; NONE if light from all around counts
};

// A child that can give any light is picked at least this often, since the bound may be far off.
const float MIN_CHILD_PROBABILITY = 1e-3;
// Keeps rounding from ruling out a light at the very edge of a cone.
const float COSINE_SLACK = 1e-5;

vec3 receiver_normal(Receiver receiver) {
    return receiver.normal == NONE ? vec3(0.0) : unpack_direction(receiver.normal);
}

bool is_leaf(uint node) {
    return frame.lights.nodes.at[node].next == node + 1u;
}

float sine_of(float cosine) {
    return sqrt(max(1.0 - square(cosine), 0.0));
}

// cos(max(a - b, 0)), from the cosines of a and b.
float cosine_of_excess(float cos_a, float cos_b) {
    return cos_a >= cos_b ? 1.0 : cos_a * cos_b + sine_of(cos_a) * sine_of(cos_b);
}

// About the illuminance from the node. It is 0 only if none of its lights can reach the receiver.
float node_importance(uint index, vec3 position, vec3 normal) {
    LightNode node = frame.lights.nodes.at[index];
    vec3 span = position - node.center;
    float distance = max(length(span), 1e-18);
    float importance = node.intensity / max(square(max(distance, node.radius)), 1e-12);
    if (distance <= node.radius) return importance;
    importance *= saturate(1.0 - square(square((distance - node.radius) * node.inverse_range)));

    // The angles at the light and at the receiver, each less the angle that the node fills.
    vec3 direction = span / distance;
    float cos_bounds = sine_of(node.radius / distance) - COSINE_SLACK;
    if (node.cos_spread > -1.0) {
        float cos_axis = node.is_two_sided != 0u ? abs(dot(node.axis, direction)) : dot(node.axis, direction);
        float cos_emission = cosine_of_excess(cosine_of_excess(cos_axis, node.cos_spread), cos_bounds);
        importance *= cos_emission >= node.cos_falloff ? cos_emission : 0.0;
    }
    if (normal != vec3(0.0)) importance *= cosine_of_excess(-dot(normal, direction), cos_bounds);
    return max(importance, 0.0);
}

// The probabilities of going from `parent` to its left and to its right child. Both are 0 if neither gives light.
vec2 child_probabilities(uint parent, vec3 position, vec3 normal) {
    // One child at a time keeps the code small, and needs fewer registers.
    vec2 importance = vec2(0.0);
    [[dont_unroll]] for (uint side = 0u, child = parent + 1u; side < 2u; side++) {
        importance = vec2(importance.y, node_importance(child, position, normal));
        child = frame.lights.nodes.at[child].next;
    }
    if (importance.x == 0.0 || importance.y == 0.0) return sign(importance);
    float goes_left = clamp(importance.x / (importance.x + importance.y), MIN_CHILD_PROBABILITY, 1.0 - MIN_CHILD_PROBABILITY);
    return vec2(goes_left, 1.0 - goes_left);
}

// Descends from `node`. The probability is 0 if it ends among lights that cannot reach the receiver.
uint pick_leaf(uint node, Receiver receiver, float pick, out float probability) {
    vec3 normal = receiver_normal(receiver);
    probability = 1.0;
    // Where a subtree ends follows from its parent, which saves waiting for a read on each level.
    for (uint end = frame.lights.nodes.at[node].next; end > node + 1u && probability > 0.0;) {
        vec2 children = child_probabilities(node, receiver.position, normal);
        bool goes_left = pick < children.x;
        float taken = goes_left ? children.x : children.y;
        probability *= taken;
        pick = min((goes_left ? pick : pick - children.x) / max(taken, 1e-30), BELOW_ONE);
        uint middle = frame.lights.nodes.at[node + 1u].next;
        end = goes_left ? middle : end;
        node = goes_left ? node + 1u : middle;
    }
    return node;
}

// The probability with which `pick_leaf` comes to this leaf from the root.
float leaf_probability(uint node, Receiver receiver) {
    vec3 normal = receiver_normal(receiver);
    float probability = 1.0;
    while (node != 0u) {
        uint parent = frame.lights.nodes.at[node].parent;
        vec2 children = child_probabilities(parent, receiver.position, normal);
        probability *= node == parent + 1u ? children.x : children.y;
        node = parent;
    }
    return probability;
}
