#include "generated/constants.glsl"

const float PI = 3.14159265359;
const float FAR_AWAY = 1e30;
const float BELOW_ONE = 0.99999994;

float square(float x) { return x * x; }
float saturate(float x) { return clamp(x, 0.0, 1.0); }
float max_component(vec3 v) { return max(v.x, max(v.y, v.z)); }
float min_component(vec3 v) { return min(v.x, min(v.y, v.z)); }
float average(vec3 v) { return (v.x + v.y + v.z) / 3.0; }
float luminance(vec3 color) { return dot(color, vec3(0.2126, 0.7152, 0.0722)); }

// Tests the bits, because drivers may optimise `isnan` away.
bool is_finite(vec3 v) {
    return all(lessThan(floatBitsToUint(v) & 0x7fffffffu, uvec3(0x7f800000u)));
}

// `x > limit`, for a limit that is not negative. A NaN gives false, where fast math could make it either.
bool exceeds(float x, float limit) {
    uint bits = floatBitsToUint(x);
    return x > limit && bits <= 0x7f800000u;
}

// Works at any scale, where the squared length would overflow or vanish.
vec3 normalize_or(vec3 v, vec3 fallback) {
    float size = max_component(abs(v));
    return size > 1e-36 && is_finite(v) ? normalize(v / size) : fallback;
}

// An orthonormal basis whose third column is `z` (Duff et al. 2017).
mat3 basis_around(vec3 z) {
    float side = z.z >= 0.0 ? 1.0 : -1.0;
    float a = -1.0 / (side + z.z);
    float b = z.x * z.y * a;
    return mat3(vec3(1.0 + side * z.x * z.x * a, side * b, -side * z.x), vec3(b, side + z.y * z.y * a, -z.y), z);
}

// The inverse transpose, up to a factor of the determinant.
mat3 cofactors(mat3 m) {
    return mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

// The octahedral map between directions and [-1, 1]² (Cigolle et al. 2014).
vec2 fold_octahedron(vec2 p) {
    return (1.0 - abs(p.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(p, vec2(0.0)));
}

vec2 to_octahedral(vec3 direction) {
    vec3 p = direction / dot(abs(direction), vec3(1.0));
    return p.z >= 0.0 ? p.xy : fold_octahedron(p.xy);
}

vec3 from_octahedral(vec2 p) {
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(z >= 0.0 ? p : fold_octahedron(p), z));
}

uint pack_direction(vec3 direction) { return packSnorm2x16(to_octahedral(direction)); }
vec3 unpack_direction(uint bits) { return from_octahedral(unpackSnorm2x16(bits)); }

// Veach's power heuristic, in a form that large pdfs cannot overflow.
float mis_weight(float pdf, float other_pdf) {
    return pdf > 0.0 ? 1.0 / (1.0 + square(min(other_pdf / pdf, 1e18))) : 0.0;
}
