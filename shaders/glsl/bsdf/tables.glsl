#include "bsdf/table_layout.glsl"
#include "lib/frame.glsl"

// For interpolation: x is the lower of the two nearest steps, and y is the weight of the upper one.
vec2 between_steps(float position, uint steps) {
    float scaled = saturate(position) * float(steps - 1u);
    float lower = min(floor(scaled), float(steps - 2u));
    return vec2(lower, scaled - lower);
}

vec2 read_slice(uint start, uint side, float cosine, float roughness) {
    vec2 x = between_steps(sqrt(max(cosine, 0.0)), side), y = between_steps(roughness, side);
    uint first = start + uint(y.x) * side + uint(x.x);
    Vec2s table = frame.albedo_tables;
    return mix(mix(table.at[first], table.at[first + 1u], x.y),
        mix(table.at[first + side], table.at[first + side + 1u], x.y), y.y);
}

vec2 read_slices(uint start, uint steps, float position, float cosine, float roughness) {
    vec2 z = between_steps(position, steps);
    uint lower = start + uint(z.x) * COARSE_SLICE;
    return mix(read_slice(lower, COARSE_SIDE, cosine, roughness),
        read_slice(lower + COARSE_SLICE, COARSE_SIDE, cosine, roughness), z.y);
}

// The weights of F0 and F90 in GGX's single-scattering albedo (Karis 2013).
vec2 ggx_albedo(vec3 wo, float roughness, float anisotropy) {
    if (!HAS_ANISOTROPY || anisotropy == 0.0) return read_slice(GGX_TABLE, FINE_SIDE, wo.z, roughness);
    float azimuth = atan(abs(wo.y), abs(wo.x) + 1e-9) / (0.5 * PI);
    vec2 strength = between_steps(anisotropy, ANISOTROPY_STEPS);
    uint stride = ANISOTROPY_STEPS * COARSE_SLICE, lower = ANISOTROPY_TABLE + uint(strength.x) * stride;
    return mix(read_slices(lower, ANISOTROPY_STEPS, azimuth, wo.z, roughness),
        read_slices(lower + stride, ANISOTROPY_STEPS, azimuth, wo.z, roughness), strength.y);
}

float sheen_albedo(float cosine, float roughness) {
    return read_slice(SHEEN_TABLE, FINE_SIDE, cosine, roughness).x;
}

// The single-scattering albedo of rough glass: reflection plus refraction.
float glass_albedo(float cosine, float roughness, float eta) {
    uint start = GLASS_TABLE + (eta < 1.0 ? GLASS_STEPS * COARSE_SLICE : 0u);
    return read_slices(start, GLASS_STEPS, sqrt(abs(eta - 1.0) / (eta + 1.0)) / MAX_CONTRAST, cosine, roughness).x;
}
