// Intersects a ray with a leaf of two triangles.
#include "trace/candidate.glsl"
#include "trace/bvh_layout.glsl"
#include "trace/triangle.glsl"

// A ray inside an instance.
struct InstanceRay {
    uint slot;
    uint shape_flags;
    vec3 direction;  // in object space
    Shear shear;
};

// `origin` is in object space.
void hit_pair(BvhNode pair, vec3 origin, InstanceRay instance_ray, Ray ray, bool trusts_opaque, inout RayOptions options, inout Hit closest) {
    vec3 a = uintBitsToFloat(pair.words[0].xyz) - origin, b = uintBitsToFloat(pair.words[1].xyz) - origin;
    vec3 c = uintBitsToFloat(pair.words[2].xyz) - origin, d = uintBitsToFloat(pair.words[3].xyz) - origin;
    vec2 flat_a = project(instance_ray.shear, a), flat_b = project(instance_ray.shear, b);
    vec2 flat_c = project(instance_ray.shear, c), flat_d = project(instance_ray.shear, d);
    vec3 first_sides = vec3(edge_side(flat_b, flat_c), edge_side(flat_c, flat_a), edge_side(flat_a, flat_b));
    vec3 second_sides = vec3(-first_sides.x, edge_side(flat_b, flat_d), edge_side(flat_d, flat_c));
    uint flags = pair.words[2].w;

    // A folded pair can be hit twice.
    bool has_first = is_inside(first_sides), has_second = is_inside(second_sides);
    [[dont_unroll]] while (has_first || has_second) {
        vec3 apex = has_first ? a : d, sides = has_first ? first_sides : second_sides;
        uint apex_vertex = (has_first ? flags : flags >> 2) & 3u;
        vec2 weights = apex_vertex == 0u ? sides.yz : apex_vertex == 1u ? sides.xy : sides.zx;
        // The plane gives the precise distance even on a huge triangle, where interpolating depths would not.
        vec3 normal = cross(b - apex, c - apex);
        float approach = dot(instance_ray.direction, normal);
        Hit hit = Hit(dot(apex, normal) / approach, instance_ray.slot + (flags >> PAIR_SLOT_SHIFT), pair.words[1].w,
            has_first ? pair.words[0].w : pair.words[3].w, weights / (sides.x + sides.y + sides.z));
        bool is_front = ((approach < 0.0) == has_first) != ((flags & PAIR_MIRRORED) != 0u);
        has_second = has_second && has_first;
        has_first = false;
        bool is_ahead = approach != 0.0 && hit.t > ray.t_min;
        // A back counts as further by more than the rounding of this test, so that a front in the same place wins.
        if (!is_front && (options.flags & RAY_PREFERS_FRONT) != 0u) {
            hit.t += 4e-6 * hit.t + 6e-7 * dot(abs(apex) + abs(origin), abs(normal)) / abs(approach);
        }
        if (is_ahead && hit.t < closest.t) {
            bool is_opaque = !HAS_CANDIDATES || (instance_ray.shape_flags & SHAPE_ALL_OPAQUE) != 0u
                || ((flags & PAIR_OPAQUE) != 0u && (instance_ray.shape_flags & SHAPE_NONE_OPAQUE) == 0u);
            if ((is_opaque && trusts_opaque) || accept_candidate(hit, is_front, ray.direction, options)) {
                closest = hit;
                note_side(options, is_front);
            }
        }
    }
}
