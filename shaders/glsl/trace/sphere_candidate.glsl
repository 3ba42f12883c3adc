#include "trace/sphere.glsl"

// The first crossing that counts, for the tracers that have no intersection shader. `local` is in object space.
bool hit_sphere(Ray local, uint instance, bool is_opaque, vec3 world_direction, inout RayOptions options, inout Hit closest) {
    vec2 crossings;
    if (!cross_unit_sphere(local.origin, local.direction, crossings)) return false;
    [[dont_unroll]] for (int side = 0; side < 2; side++) {
        bool is_front = side == 0;
        Hit hit = Hit(is_front ? crossings.x : crossings.y, instance, 0u, 0u,
            crossing_coordinates(local.origin, local.direction, is_front));
        if (hit.t > local.t_min && hit.t < local.t_max
            && (is_opaque || accept_candidate(hit, is_front, world_direction, options))) {
            closest = hit;
            note_side(options, is_front);
            return true;
        }
    }
    return false;
}
