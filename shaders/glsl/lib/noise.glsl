// Value noise from 0 to 1, with a mean of 0.5 and features of about a unit.
#include "lib/random.glsl"

// The values at a corner, and at the next one along x.
vec2 lattice_edge(ivec3 cell) {
    uvec3 mixed = uvec3(cell) * uvec3(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu);
    uint rest = mixed.y + mixed.z;
    return vec2(hash(mixed.x + rest) >> 8, hash(mixed.x + 0x8da6b343u + rest) >> 8) / 16777216.0;
}

vec3 smooth_fraction(vec3 place) {
    vec3 inside = fract(place);
    return inside * inside * (3.0 - 2.0 * inside);
}

float noise_layer(ivec3 cell, vec2 blend) {
    vec2 edge = mix(lattice_edge(cell), lattice_edge(cell + ivec3(0, 1, 0)), blend.y);
    return mix(edge.x, edge.y, blend.x);
}

float value_noise(vec3 place) {
    ivec3 cell = ivec3(floor(place));
    vec3 blend = smooth_fraction(place);
    return mix(noise_layer(cell, blend.xy), noise_layer(cell + ivec3(0, 0, 1), blend.xy), blend.z);
}

// Each `pattern` is another one.
float value_noise(vec2 place, uint pattern) {
    return noise_layer(ivec3(floor(place), pattern), smooth_fraction(place.xyy).xy);
}
