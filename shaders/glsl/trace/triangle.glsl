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

// `precise` gives a vertex the same bits in every triangle that shares it.
vec2 project(Shear shear, vec3 v) {
    precise vec2 projected = vec2(fma(v.x, shear.x.x, fma(v.y, shear.x.y, v.z * shear.x.z)),
        fma(v.x, shear.y.x, fma(v.y, shear.y.y, v.z * shear.y.z)));
    return projected;
}

// Unfused, this is exactly antisymmetric, so no ray slips between two neighbours.
float edge_side(vec2 from, vec2 to) {
    precise float side = from.x * to.y - from.y * to.x;
    return side;
}

// Whether the ray passes inside all three edges. A ray that lies on all of them misses, as with a degenerate triangle.
bool is_inside(vec3 sides) {
    return (min_component(sides) < 0.0) != (max_component(sides) > 0.0);
}
