// A ray against one node.
#include "lib/frame.glsl"
#include "trace/tree_layout.glsl"

// In a hit mask, the top 8 bits are child nodes in the order to visit them, and the rest are leaves.
const uint LEAF_BITS = 0x00ffffffu;

struct BoxRay {
    vec3 origin;
    vec3 inverse_direction;
    uint octant;  // in each of four bytes
};

BoxRay box_ray(vec3 origin, vec3 direction) {
    // A zero component would give 0 × infinity on a box's plane.
    vec3 least = vec3(1e-12 * largest(abs(direction)));
    bvec3 is_negative = lessThan(direction, vec3(0.0));
    vec3 safe = mix(max(direction, least), min(direction, -least), is_negative);
    uvec3 bits = mix(uvec3(0x04040404u, 0x02020202u, 0x01010101u), uvec3(0u), is_negative);
    return BoxRay(origin, 1.0 / safe, bits.x | bits.y | bits.z);
}

// The distances to four planes, as bits. Those order like the floats wherever one side is not negative, and GPUs
// take the least or greatest of three integers faster.
ivec4 plane_distances(uint bytes, float step, float start) {
    return floatBitsToInt(vec4((uvec4(bytes) >> uvec4(0, 8, 16, 24)) & 0xffu) * step + start);
}

// The hit bits of four children, given their near and far planes on each axis.
uint hit_four(uvec3 near, uvec3 far, uint places, uint octant, vec3 step, vec3 near_start, vec3 far_start, vec2 range) {
    ivec4 enter = max(plane_distances(near.x, step.x, near_start.x), plane_distances(near.y, step.y, near_start.y));
    enter = max(max(enter, plane_distances(near.z, step.z, near_start.z)), floatBitsToInt(range.x));
    ivec4 leave = min(plane_distances(far.x, step.x, far_start.x), plane_distances(far.y, step.y, far_start.y));
    leave = min(min(leave, plane_distances(far.z, step.z, far_start.z)), floatBitsToInt(range.y));

    // A node's place has both bits 3 and 4. The octant reorders nodes from front to back.
    uint is_node = (((places & (places << 1)) & 0x10101010u) >> 4) * 0xffu;
    uint shifts = (places ^ (octant & is_node)) & 0x1f1f1f1fu;
    uint counts = (places >> 5) & 0x07070707u;
    uint hits = 0u;
    [[unroll]] for (int child = 0; child < 4; child++) {
        uint bits = bitfieldExtract(counts, 8 * child, 8) << bitfieldExtract(shifts, 8 * child, 8);
        if (enter[child] <= leave[child]) hits |= bits;
    }
    return hits;
}

// Tests all eight children. `nodes` and `leaves` each get a first index and a mask of hits.
void visit_node(Uvec4s tree, uint node, BoxRay ray, vec2 range, out uvec2 nodes, out uvec2 leaves) {
    uint word = node * NODE_WORDS;
    uvec4 grid = tree.at[word], links = tree.at[word + 1u];
    uvec4 x = tree.at[word + 2u], y = tree.at[word + 3u], z = tree.at[word + 4u];

    vec3 step = uintBitsToFloat(((uvec3(grid.w) >> uvec3(0, 8, 16)) & 0xffu) << 23) * ray.inverse_direction;
    vec3 start = (uintBitsToFloat(grid.xyz) - ray.origin) * ray.inverse_direction;
    // Widened by the rounding of this test and of the triangle test, so that a box never hides its triangle.
    vec3 slack = 4e-7 * abs(start) + 1e-4 * abs(step);
    if (ray.inverse_direction.x < 0.0) x = x.zwxy;
    if (ray.inverse_direction.y < 0.0) y = y.zwxy;
    if (ray.inverse_direction.z < 0.0) z = z.zwxy;

    uint hits =
        hit_four(uvec3(x.x, y.x, z.x), uvec3(x.z, y.z, z.z), links.z, ray.octant, step,
            start - slack, start + slack, range)
      | hit_four(uvec3(x.y, y.y, z.y), uvec3(x.w, y.w, z.w), links.w, ray.octant, step,
            start - slack, start + slack, range);
    nodes = uvec2(links.x, (hits & ~LEAF_BITS) | (grid.w >> 24));
    leaves = uvec2(links.y, hits & LEAF_BITS);
}

// Takes the nearest child out of a group of nodes.
uint take_node(inout uvec2 nodes, BoxRay ray) {
    int bit = findMSB(nodes.y);
    nodes.y ^= 1u << bit;
    uint child = (uint(bit) ^ ray.octant) & 7u;
    return nodes.x + bitCount(nodes.y & ~(~0u << child));
}
