#include "trace/sphere.glsl"

// The first crossing that counts, for the tracers that have no intersection shader. `local` is in object space.
bool hit_sphere(Ray local, uint instance, bool is_opaque, vec3 world_direction, inout RayOptions options, inout Hit closest) {
    SphereCrossings crossings;
    if (!cross_unit_sphere(local.origin, local.direction, crossings)) return false;
    [[dont_unroll]] for (int side = 0; side < 2; side++) {
        bool is_front = side == 0;
        Hit hit = Hit(is_front ? crossings.t[0] : crossings.t[1], instance, 0u, 0u,
            is_front ? crossings.coordinates[0] : crossings.coordinates[1]);
        if (hit.t > local.t_min && hit.t < local.t_max
            && (is_opaque || accept_candidate(hit, is_front, world_direction, options))) {
            closest = hit;
            note_side(options, is_front);
            return true;
        }
    }
    return false;
}
