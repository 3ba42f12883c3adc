#version 460
// Integrates the albedo tables from the same functions that shading uses.
#include "lib/extensions.glsl"
#include "bsdf/fresnel.glsl"
#include "bsdf/ggx.glsl"
#include "bsdf/sheen.glsl"
#include "bsdf/table_layout.glsl"
#include "lib/random.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

WRITABLE_ARRAY(Entries, vec2, 8);

struct TableJob {
    Entries entries;
    uint first;
    uint count;
};
layout(push_constant, scalar) uniform JobBlock { TableJob job; };

vec2 reflected(vec3 wo, vec2 alpha, vec2 u) {
    vec3 half_vector = sample_ggx_vndf(wo, alpha, u), wi = reflect(-wo, half_vector);
    float f90 = schlick_weight(dot(wo, half_vector));
    return wi.z > 0.0 ? ggx_g2_over_g1(wo, wi, alpha) * vec2(1.0 - f90, f90) : vec2(0.0);
}

float through_glass(vec3 wo, vec2 alpha, float eta, vec2 u) {
    vec3 half_vector = sample_ggx_vndf(wo, alpha, u);
    vec3 back = reflect(-wo, half_vector), onward = refract(-wo, half_vector, 1.0 / eta);
    float reflectance = dielectric_fresnel(dot(wo, half_vector), eta);
    return (back.z > 0.0 ? reflectance * ggx_g2_over_g1(wo, back, alpha) : 0.0)
        + (onward.z < 0.0 ? (1.0 - reflectance) * ggx_g2_over_g1(wo, onward, alpha) : 0.0);
}

vec2 estimate(uint entry, vec2 u) {
    uint side = entry < GLASS_TABLE ? FINE_SIDE : COARSE_SIDE;
    float cosine = clamp(square(float(entry % side) / float(side - 1u)), 1e-4, 1.0);
    float roughness = float(entry / side % side) / float(side - 1u);
    vec3 wo = vec3(sqrt(1.0 - square(cosine)), 0.0, cosine);

    if (entry < SHEEN_TABLE) return reflected(wo, ggx_alpha(roughness, 0.0), u);
    if (entry < GLASS_TABLE) {
        vec3 wi = sample_cone(u, 1.0);
        return vec2(2.0 * PI * sheen_lobe(wo.z, wi.z, normalize(wo + wi).z, roughness), 0.0);
    }
    if (entry < ANISOTROPY_TABLE) {
        uint slice = (entry - GLASS_TABLE) / COARSE_SLICE;
        float contrast = square(MAX_CONTRAST * float(slice % GLASS_STEPS) / float(GLASS_STEPS - 1u));
        float ior = max((1.0 + contrast) / (1.0 - contrast), MIN_ROUGH_IOR);
        return vec2(through_glass(wo, ggx_alpha(roughness, 0.0), slice < GLASS_STEPS ? ior : 1.0 / ior, u), 0.0);
    }
    uint slice = (entry - ANISOTROPY_TABLE) / COARSE_SLICE;
    vec2 steps = vec2(slice / ANISOTROPY_STEPS, slice % ANISOTROPY_STEPS) / float(ANISOTROPY_STEPS - 1u);
    wo.xy = wo.x * vec2(cos(0.5 * PI * steps.y), sin(0.5 * PI * steps.y));
    return reflected(wo, ggx_alpha(roughness, steps.x), u);
}

void main() {
    if (gl_GlobalInvocationID.x >= job.count) return;
    uint entry = job.first + gl_GlobalInvocationID.x;
    uint samples = entry < GLASS_TABLE ? 1024u : 256u;
    vec2 sum = vec2(0.0);
    for (uint i = 0u; i < samples; i++) sum += estimate(entry, sobol_point(i, 1u));
    job.entries.at[entry] = sum / float(samples);
}
