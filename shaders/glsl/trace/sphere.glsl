#include "lib/math.glsl"

// A ray's closest approach to the unit sphere. Working from it keeps a small, distant sphere exact (Haines et al. 2019).
struct Approach {
    vec3 heading;
    float ahead;
    vec3 closest;
    float half_chord;  // 0 if the ray misses
};

Approach approach_unit_sphere(vec3 origin, vec3 direction) {
    vec3 heading = direction / length(direction);
    float ahead = -dot(origin, heading);
    vec3 closest = origin + ahead * heading;
    return Approach(heading, ahead, closest, sqrt(max(1.0 - dot(closest, closest), 0.0)));
}

// The distances at which a ray enters and leaves the unit sphere.
bool cross_unit_sphere(vec3 origin, vec3 direction, out vec2 crossings) {
    Approach approach = approach_unit_sphere(origin, direction);
    if (!exceeds(approach.half_chord, 0.0)) return false;
    // The root whose terms have the same sign is free of cancellation, and the product of the roots gives the other.
    float outer = approach.ahead + (approach.ahead < 0.0 ? -approach.half_chord : approach.half_chord);
    float inner = (dot(origin, origin) - 1.0) / outer;
    crossings = vec2(min(inner, outer), max(inner, outer)) / length(direction);
    return true;
}

// The octahedral normal at one of those crossings.
vec2 crossing_coordinates(vec3 origin, vec3 direction, bool is_entry) {
    Approach approach = approach_unit_sphere(origin, direction);
    return to_octahedral(approach.closest + (is_entry ? -approach.half_chord : approach.half_chord) * approach.heading);
}
