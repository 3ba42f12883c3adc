// The anisotropic GGX distribution with height-correlated masking (Heitz 2014), in a space whose normal is +Z.
#include "lib/warps.glsl"

// At or below this, a lobe is a perfect mirror.
const float SMOOTH_ALPHA = 1e-3;

vec2 ggx_alpha(float roughness, float anisotropy) {
    float alpha = square(roughness);
    return max(vec2(mix(alpha, 1.0, square(anisotropy)), alpha), SMOOTH_ALPHA);
}

bool is_smooth(vec2 alpha) {
    return alpha.x <= SMOOTH_ALPHA;
}

float ggx_d(vec3 half_vector, vec2 alpha) {
    vec3 stretched = vec3(half_vector.xy / alpha, half_vector.z);
    return 1.0 / (PI * alpha.x * alpha.y * square(dot(stretched, stretched)));
}

// (1 + 2Λ) |z|, which stays finite at the horizon.
float ggx_smith_term(vec3 w, vec2 alpha) {
    return length(vec3(w.xy * alpha, w.z));
}

// G2 / G1: the fraction of the microfacets visible from `wo` that are also visible from `wi`.
float ggx_g2_over_g1(vec3 wo, vec3 wi, vec2 alpha) {
    float outgoing = ggx_smith_term(wo, alpha), incoming = ggx_smith_term(wi, alpha);
    return abs(wi.z) * (wo.z + outgoing) / (abs(wi.z) * outgoing + wo.z * incoming);
}

// Samples a microfacet normal from the distribution of visible normals, or VNDF (Dupuy and Benyoub 2023).
vec3 sample_ggx_vndf(vec3 wo, vec2 alpha, vec2 u) {
    vec3 view = normalize(vec3(wo.xy * alpha, wo.z));
    vec3 half_vector = sample_cone(u, 1.0 + view.z) + view;
    return normalize(vec3(half_vector.xy * alpha, max(half_vector.z, 1e-7)));
}

// The pdf of that normal, divided by its cosine with `wo`.
float ggx_vndf_over_cosine(vec3 wo, vec3 half_vector, vec2 alpha) {
    return 2.0 * ggx_d(half_vector, alpha) / (wo.z + ggx_smith_term(wo, alpha));
}

// The pdf of the direction that a sampled microfacet reflects `wo` into.
float ggx_reflection_pdf(vec3 wo, vec3 half_vector, vec2 alpha) {
    return 0.25 * ggx_vndf_over_cosine(wo, half_vector, alpha);
}

// The same for refraction (Walter et al. 2007).
float ggx_refraction_pdf(vec3 wo, vec3 wi, vec3 half_vector, vec2 alpha, float eta) {
    float outgoing = dot(wo, half_vector), incoming = dot(wi, half_vector);
    return ggx_vndf_over_cosine(wo, half_vector, alpha) * outgoing * abs(incoming) / square(incoming + outgoing / eta);
}
