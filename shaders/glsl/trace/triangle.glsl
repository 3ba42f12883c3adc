// A watertight ray-triangle test (Woop, Benthin and Wald 2013).
#include "lib/math.glsl"

// Two rows that shear space so that the ray runs along an axis. As dot products they need no dynamic indexing.
struct Shear {
    vec3 x;
    vec3 y;
};

Shear shear_along(vec3 direction, vec3 inverse_direction) {
    vec3 size = abs(direction);
    if (size.x >= size.y && size.x >= size.z) {
        vec3 slope = -direction * inverse_direction.x;
        return Shear(vec3(slope.y, 1.0, 0.0), vec3(slope.z, 0.0, 1.0));
    }
    if (size.y >= size.z) {
        vec3 slope = -direction * inverse_direction.y;
        return Shear(vec3(0.0, slope.z, 1.0), vec3(1.0, slope.x, 0.0));
    }
    vec3 slope = -direction * inverse_direction.z;
    return Shear(vec3(1.0, 0.0, slope.x), vec3(0.0, 1.0, slope.y));
}

// On Metal, SPIRV-Cross turns each `precise` product and sum into a call that is never optimised.
layout(constant_id = 3) const bool AVOIDS_PRECISE = false;

#define PROJECTED(shear, v) vec2(fma(v.x, shear.x.x, fma(v.y, shear.x.y, v.z * shear.x.z)), \
    fma(v.x, shear.y.x, fma(v.y, shear.y.y, v.z * shear.y.z)))

// A vertex must get the same bits in every triangle that shares it. Without `precise`, that rests on there being
// nothing left to fuse.
vec2 project(Shear shear, vec3 v) {
    if (AVOIDS_PRECISE) return PROJECTED(shear, v);
    precise vec2 projected = PROJECTED(shear, v);
    return projected;
}

// Both triangles at an edge take its ends in the same order, and so round alike.
float ordered_edge_side(vec2 from, vec2 to) {
    bool is_reversed = from.x > to.x || (from.x == to.x && from.y > to.y);
    vec2 first = is_reversed ? to : from, second = is_reversed ? from : to;
    float side = from == to ? 0.0 : fma(first.x, second.y, -(first.y * second.x));
    return is_reversed ? -side : side;
}

// Unfused, this is exactly antisymmetric, so no ray slips between two neighbours.
float edge_side(vec2 from, vec2 to) {
    if (AVOIDS_PRECISE) return ordered_edge_side(from, to);
    precise float side = from.x * to.y - from.y * to.x;
    return side;
}

// Whether the ray passes inside all three edges. A ray that lies on all of them misses, as with a degenerate triangle.
bool is_inside(vec3 sides) {
    return (min_component(sides) < 0.0) != (max_component(sides) > 0.0);
}
