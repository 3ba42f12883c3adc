// Intersects a ray with the eight child boxes of one node.
#include "lib/frame.glsl"
#include "trace/bvh_layout.glsl"

// A child's key sorts by entry distance. It holds the high bits of that float, the child's index, and its bit in a
// mask.
const uint KEY_DISTANCE = 0xfffff800u;
const uint KEY_BITS = 0xffu;
const uint MISSED = 0x7fffff00u;

uint child_of(uint key) {
    return key >> 8 & 7u;
}

// The largest key of a child that the ray enters within `distance`.
uint last_key_within(float distance) {
    return floatBitsToUint(distance) | ~KEY_DISTANCE;
}

struct BoxRay {
    vec3 origin;
    vec3 inverse_direction;
};

BoxRay box_ray(vec3 origin, vec3 direction) {
    // A zero component would give 0 × infinity on a box's plane.
    vec3 lowest = vec3(1e-12 * max_component(abs(direction)));
    return BoxRay(origin, 1.0 / mix(max(direction, lowest), min(direction, -lowest), lessThan(direction, vec3(0.0))));
}

// The distances to four planes, as integer bits. These compare like the floats as long as one side is not negative, and
// GPUs take the minimum or maximum of three integers faster.
ivec4 plane_distances(uint bytes, float step, float start) {
    // NVIDIA converts a byte in one instruction if it is extracted this way, and in three if it is shifted and masked.
    vec4 planes = vec4(bytes & 0xffu, bitfieldExtract(bytes, 8, 8), bitfieldExtract(bytes, 16, 8), bytes >> 24);
    return floatBitsToInt(planes * step + start);
}

// The keys of four children from number `first` on, given their near and far planes on each axis.
uvec4 four_keys(uvec3 near, uvec3 far, uint first, vec3 step, vec3 near_start, vec3 far_start) {
    ivec4 enter = max(plane_distances(near.x, step.x, near_start.x), plane_distances(near.y, step.y, near_start.y));
    enter = max(max(enter, plane_distances(near.z, step.z, near_start.z)), 0);
    ivec4 leave = min(plane_distances(far.x, step.x, far_start.x), plane_distances(far.y, step.y, far_start.y));
    leave = min(leave, plane_distances(far.z, step.z, far_start.z));
    uvec4 numbers = first + uvec4(0, 1, 2, 3);
    uvec4 keys = bitfieldInsert(uvec4(enter), numbers << 8 | uvec4(1u) << numbers, 0, 11);
    return mix(uvec4(MISSED), keys, lessThanEqual(enter, leave));
}

// The keys of all eight children. Rounding can let a ray enter one that is absent.
uvec4[2] visit_node(BvhNode node, BoxRay ray) {
    uvec3 grid = node.words[0].xyz;
    vec3 step = uintBitsToFloat(grid << 23) * ray.inverse_direction;
    vec3 start = (uintBitsToFloat(grid) - ray.origin) * ray.inverse_direction;
    // Widened by the rounding of this test and of the triangle test, so that a box never hides its triangle.
    vec3 slack = 4e-7 * abs(start) + 1e-4 * abs(step);
    uvec4 x = mix(node.words[1], node.words[1].zwxy, bvec4(ray.inverse_direction.x < 0.0));
    uvec4 y = mix(node.words[2], node.words[2].zwxy, bvec4(ray.inverse_direction.y < 0.0));
    uvec4 z = mix(node.words[3], node.words[3].zwxy, bvec4(ray.inverse_direction.z < 0.0));
    return uvec4[2](four_keys(uvec3(x.x, y.x, z.x), uvec3(x.z, y.z, z.z), 0u, step, start - slack, start + slack),
        four_keys(uvec3(x.y, y.y, z.y), uvec3(x.w, y.w, z.w), 4u, step, start - slack, start + slack));
}

// The smallest key that is at least `floor`. Smaller keys wrap around to large values.
uint min_key(uvec4 keys[2], uint floor) {
    uvec4 a = keys[0] - floor, b = keys[1] - floor;
    return floor + min(min(min(min(a.x, a.y), a.z), min(min(b.x, b.y), b.z)), min(a.w, b.w));
}

// A bit for each child that the ray enters.
uint entered_bits(uvec4 keys[2]) {
    uvec4 both = keys[0] | keys[1];
    return (both.x | both.y | both.z | both.w) & KEY_BITS;
}
