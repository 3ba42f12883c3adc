// Picks among lamps and emitters by a bound on what each node can give a receiver (Conty Estevez and Kulla 2018).
#include "light/visibility.glsl"

// Where light is wanted.
struct Receiver {
    vec3 position;
    uint normal;  // packed; NONE if light from all around counts
};

// A subtree of up to this many nodes is read as a list of lights. A node's bound can promise light that none of its
// lights gives, as with two spots that point away in different directions.
const uint MAX_LISTED_NODES = 15u;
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

// A walk from a root towards a leaf.
struct Descent {
    uint node;
    uint steps;
    uint region;  // whose learnt visibility steers it, or NONE
    bool explores;       // whether it ignores that
    vec2 probabilities;  // of having come this way: if it explores, and if it does not
};

Descent start_descent(uint root, uint region, bool explores) {
    return Descent(root, 0u, region, explores, vec2(1.0));
}

float descent_probability(Descent descent) {
    return IS_DENOISED ? mix(descent.probabilities.y, descent.probabilities.x, EXPLORATION) : descent.probabilities.x;
}

bool can_descend(Descent descent) {
    return descent.probabilities.x > 0.0 && !is_leaf(descent.node);
}

// Goes from an inner node to one of its children, or of its listed lights: to the one that holds the leaf `wanted`, or
// with NONE to one at random. The probabilities become 0 if none can reach the receiver.
void step_down(inout Descent descent, vec3 position, vec3 normal, uint wanted, inout float pick) {
    uint end = frame.lights.nodes.at[descent.node].next;
    // Deep in a large tree, a list costs `realtime` more time than it saves in noise.
    bool is_list = end - descent.node <= MAX_LISTED_NODES && !(IS_DENOISED && descent.steps >= LEARNT_STEPS - 1u);
    bool is_learnt = IS_DENOISED && descent.region != NONE && descent.steps < LEARNT_STEPS;
    descent.steps++;
    vec2 totals = vec2(0.0), taken = vec2(0.0);
    [[dont_unroll]] for (uint child = descent.node + 1u, next; child < end; child = next) {
        next = frame.lights.nodes.at[child].next;
        if (is_list && next > child + 1u) {
            next = child + 1u;
            continue;
        }
        vec2 weights = vec2(node_importance(child, position, normal));
        if (is_learnt) weights.y *= learnt_visibility(descent.region, child, next == child + 1u);
        totals += weights;
        // Weighted reservoir sampling, which stretches what is left of `pick` for its next use.
        float fraction = IS_DENOISED && !descent.explores ? weights.y / max(totals.y, 1e-37) : weights.x / max(totals.x, 1e-37);
        bool is_taken = wanted == NONE ? pick < fraction : child <= wanted && wanted < next;
        pick = min(is_taken ? pick / max(fraction, 1e-37) : (pick - fraction) / max(1.0 - fraction, 1e-37), BELOW_ONE);
        if (is_taken) {
            descent.node = child;
            taken = weights;
        }
    }
    descent.probabilities *= taken / max(totals, 1e-37);
}

// The probability is 0 if it ends among lights that cannot reach the receiver. `region` is as in `Descent`.
uint pick_leaf(uint root, Receiver receiver, uint region, float pick, out float probability) {
    Descent descent = start_descent(root, region, pick < EXPLORATION);
    if (IS_DENOISED) pick = min(descent.explores ? pick / EXPLORATION : (pick - EXPLORATION) / (1.0 - EXPLORATION), BELOW_ONE);
    vec3 normal = receiver_normal(receiver);
    while (can_descend(descent)) step_down(descent, receiver.position, normal, NONE, pick);
    probability = descent_probability(descent);
    return descent.node;
}

// How `pick_leaf` comes to this leaf from the root.
Descent descent_to(uint leaf, Receiver receiver, uint region) {
    Descent descent = start_descent(0u, region, false);
    vec3 normal = receiver_normal(receiver);
    float pick = 0.0;
    while (can_descend(descent)) step_down(descent, receiver.position, normal, leaf, pick);
    return descent;
}

// Whether any of the root's children, or of its listed lights, may reach the receiver.
bool may_reach(vec3 position, vec3 normal) {
    uint end = frame.lights.node_count;
    bool is_list = end <= MAX_LISTED_NODES;
    [[dont_unroll]] for (uint node = is_list ? 0u : 1u; node < end; node = is_list ? node + 1u : frame.lights.nodes.at[node].next) {
        if ((!is_list || is_leaf(node)) && node_importance(node, position, normal) > 0.0) return true;
    }
    return false;
}
