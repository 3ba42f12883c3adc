// Walks a `BoxBvh`.
#include "lib/frame.glsl"

// Finite for any direction.
vec3 inverse_of(vec3 direction) {
    return 1.0 / mix(direction, vec3(1e-18), lessThan(abs(direction), vec3(1e-18)));
}

// The part of `span` in which a ray is inside a box, whose corners are relative to its origin. It may be empty.
vec2 clip_to_box(vec2 span, vec3 low, vec3 high, vec3 inverse_direction) {
    vec3 first = low * inverse_direction, second = high * inverse_direction;
    return vec2(max(span.x, max_component(min(first, second))), min(span.y, min_component(max(first, second))));
}

// The next item whose box the ray meets within `span`, or NONE. `node` starts at 0.
uint next_item_along(BoxBvh bvh, inout uint node, vec3 origin, vec3 direction, vec2 span) {
    vec3 inverse_direction = inverse_of(direction);
    while (node < bvh.node_count) {
        BoxNode box = bvh.nodes.at[node];
        vec2 inside = clip_to_box(span, box.low - origin, box.high - origin, inverse_direction);
        node = inside.x <= inside.y ? node + 1u : box.next;
        if (inside.x <= inside.y && box.item != NONE) return box.item;
    }
    return NONE;
}

// The same for a point.
uint next_item_at(BoxBvh bvh, inout uint node, vec3 position) {
    while (node < bvh.node_count) {
        BoxNode box = bvh.nodes.at[node];
        bool is_inside = clamp(position, box.low, box.high) == position;
        node = is_inside ? node + 1u : box.next;
        if (is_inside && box.item != NONE) return box.item;
    }
    return NONE;
}
