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

float ggx_density(vec3 facet, vec2 alpha) {
    vec3 stretched = vec3(facet.xy / alpha, facet.z);
    return 1.0 / (PI * alpha.x * alpha.y * square(dot(stretched, stretched)));
}

// (1 + 2Λ) |z|, which stays finite at the horizon.
float ggx_projection(vec3 w, vec2 alpha) {
    return length(vec3(w.xy * alpha, w.z));
}

// G2 / G1: of the facets that `wo` sees, the share that `wi` sees too.
float ggx_unshadowed(vec3 wo, vec3 wi, vec2 alpha) {
    float outgoing = ggx_projection(wo, alpha), incoming = ggx_projection(wi, alpha);
    return abs(wi.z) * (wo.z + outgoing) / (abs(wi.z) * outgoing + wo.z * incoming);
}

// A facet that `wo` sees (Dupuy and Benyoub 2023).
vec3 sample_visible_facet(vec3 wo, vec2 alpha, vec2 u) {
    vec3 view = normalize(vec3(wo.xy * alpha, wo.z));
    vec3 facet = sample_cone(u, 1.0 + view.z) + view;
    return normalize(vec3(facet.xy * alpha, max(facet.z, 1e-7)));
}

// The density of that facet, over its cosine with `wo`.
float visible_facet_factor(vec3 wo, vec3 facet, vec2 alpha) {
    return 2.0 * ggx_density(facet, alpha) / (wo.z + ggx_projection(wo, alpha));
}

// The density of the direction that such a facet reflects `wo` into.
float ggx_reflection_pdf(vec3 wo, vec3 facet, vec2 alpha) {
    return 0.25 * visible_facet_factor(wo, facet, alpha);
}

// The same for refraction (Walter et al. 2007).
float ggx_refraction_pdf(vec3 wo, vec3 wi, vec3 facet, vec2 alpha, float eta) {
    float outgoing = dot(wo, facet), incoming = dot(wi, facet);
    return visible_facet_factor(wo, facet, alpha) * outgoing * abs(incoming) / square(incoming + outgoing / eta);
}
