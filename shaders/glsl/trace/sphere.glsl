#include "lib/math.glsl"

// Where a ray enters and leaves the unit sphere. Each crossing has a distance and an octahedral normal.
struct SphereCrossings {
    float t[2];
    vec2 coordinates[2];
};

// Works from the ray's closest approach, so a small, distant sphere stays exact (Haines et al. 2019).
bool cross_unit_sphere(vec3 origin, vec3 direction, out SphereCrossings crossings) {
    float speed = length(direction);
    vec3 heading = direction / speed;
    float ahead = -dot(origin, heading);
    vec3 closest = origin + ahead * heading;
    float half_chord_squared = 1.0 - dot(closest, closest);
    if (!(half_chord_squared > 0.0)) return false;

    float half_chord = sqrt(half_chord_squared);
    // The root whose terms have the same sign is free of cancellation, and the product of the roots gives the other.
    float outer = ahead + (ahead < 0.0 ? -half_chord : half_chord);
    float inner = (dot(origin, origin) - 1.0) / outer;
    crossings.t = float[2](min(inner, outer) / speed, max(inner, outer) / speed);
    crossings.coordinates =
        vec2[2](to_octahedral(closest - half_chord * heading), to_octahedral(closest + half_chord * heading));
    return true;
}
