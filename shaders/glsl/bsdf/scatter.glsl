// Evaluation, density and sampling of the lobes, side by side. Directions are in world space.
#include "bsdf/lobes.glsl"
#include "bsdf/phase.glsl"
#include "bsdf/sheen.glsl"

// The BSDF times the cosine, and the density with which `sample_bsdf` picks that direction. Delta lobes add to neither.
struct BsdfEval {
    vec3 value;
    float pdf;
};

// How often glass reflects instead of transmitting. Both stay possible wherever either carries light.
float reflection_probability(vec3 reflectance) {
    return average(reflectance);
}

// How often a sample of the diffuse lobes is transmitted.
float translucent_fraction(Bsdf bsdf) {
    if (!HAS_DIFFUSE_TRANSMISSION) return 0.0;
    return average(bsdf.translucency) / max(average(bsdf.translucency + bsdf.diffuse + bsdf.sheen_albedo), 1e-20);
}

// Lambert's cosine, averaged over bumps: they face a light from above less, and one from the side more. The second
// term fades at the horizon, and is scaled to keep the albedo.
float bumpy_cosine(float cosine, float bumpiness) {
    return mix(cosine, 1.136 * (1.0 - cosine) * min(8.0 * cosine, 1.0), bumpiness);
}

void add_translucency(Bsdf bsdf, vec3 direction, inout BsdfEval total) {
    float density = max(-dot(bsdf.normal, direction), 0.0) / PI;
    total.value += bsdf.translucency * density;
    total.pdf += bsdf.lobe_probabilities.x * translucent_fraction(bsdf) * density;
}

void add_diffuse(Bsdf bsdf, vec3 direction, inout BsdfEval total) {
    float cosine = dot(bsdf.normal, direction);
    if (cosine <= 0.0) return;
    total.value += bsdf.diffuse * (bumpy_cosine(cosine, bsdf.bumpiness) / PI);
    total.pdf += bsdf.lobe_probabilities.x * (1.0 - translucent_fraction(bsdf)) * cosine / PI;
    if (HAS_SHEEN) {
        float half_cosine = dot(bsdf.normal, normalize(bsdf.view + direction));
        float outgoing = max(dot(bsdf.normal, bsdf.view), 1e-4);
        total.value += bsdf.sheen * sheen_lobe(outgoing, cosine, half_cosine, bsdf.sheen_roughness);
    }
}

void add_reflection(Bsdf bsdf, vec3 wi, inout BsdfEval total) {
    if (wi.z <= 0.0) return;
    vec3 half_vector = normalize(bsdf.wo + wi);
    float cosine = dot(bsdf.wo, half_vector), probability = bsdf.lobe_probabilities.y;
    vec3 reflectance = schlick(bsdf.f0, bsdf.f90, cosine);
    if (HAS_GLASS && bsdf.glass > 0.0) {
        vec3 fresnel = glass_fresnel(bsdf, cosine);
        reflectance += bsdf.glass * bsdf.glass_compensation * fresnel;
        probability += bsdf.lobe_probabilities.z * reflection_probability(fresnel);
    }
    float pdf = ggx_reflection_pdf(bsdf.wo, half_vector, bsdf.alpha);
    total.value += reflectance * (pdf * ggx_g2_over_g1(bsdf.wo, wi, bsdf.alpha));
    total.pdf += probability * pdf;
}

// Radiance is squeezed by η² on entering a denser medium.
float radiance_scale(Bsdf bsdf) {
    return bsdf.is_thin ? 1.0 : 1.0 / square(bsdf.eta);
}

void add_transmission(Bsdf bsdf, vec3 wi, inout BsdfEval total) {
    if (wi.z >= 0.0) return;
    vec3 half_vector;
    float pdf;
    if (bsdf.is_thin) {
        // A thin sheet transmits its reflection lobe, mirrored.
        half_vector = normalize(bsdf.wo + vec3(wi.xy, -wi.z));
        pdf = ggx_reflection_pdf(bsdf.wo, half_vector, bsdf.alpha);
    } else {
        half_vector = facing(normalize(bsdf.wo + bsdf.eta * wi), vec3(0.0, 0.0, 1.0));
        if (dot(bsdf.wo, half_vector) <= 0.0 || dot(wi, half_vector) >= 0.0) return;
        pdf = ggx_refraction_pdf(bsdf.wo, wi, half_vector, bsdf.alpha, bsdf.eta);
    }
    vec3 fresnel = glass_fresnel(bsdf, dot(bsdf.wo, half_vector));
    float scale = bsdf.glass * bsdf.glass_compensation * radiance_scale(bsdf);
    total.value += bsdf.tint * (1.0 - fresnel) * (scale * pdf * ggx_g2_over_g1(bsdf.wo, wi, bsdf.alpha));
    total.pdf += bsdf.lobe_probabilities.z * (1.0 - reflection_probability(fresnel)) * pdf;
}

void add_coat_reflection(Bsdf bsdf, vec3 direction, inout BsdfEval total) {
    mat3 axes = basis_around(bsdf.coat_normal);
    vec3 wo = bsdf.view * axes, wi = direction * axes;
    if (wi.z <= 0.0 || wo.z <= 0.0) return;
    vec3 half_vector = normalize(wo + wi);
    vec2 alpha = vec2(bsdf.coat_alpha);
    float pdf = ggx_reflection_pdf(wo, half_vector, alpha);
    total.value += bsdf.coat * coat_fresnel(dot(wo, half_vector)) * pdf * ggx_g2_over_g1(wo, wi, alpha);
    total.pdf += bsdf.lobe_probabilities.w * pdf;
}

// The diffuse and sheen lobes. But for a card, the real surface decides the side, so that a tilted normal leaks no light.
// With `is_lifted`, the light is taken from above the face, and may come from below its horizon.
BsdfEval evaluate_diffuse(Bsdf bsdf, vec3 direction, bool is_lifted) {
    BsdfEval total = BsdfEval(vec3(0.0), 0.0);
    bool is_above = dot(direction, bsdf.geometric_normal) > 0.0;
    if (is_above || bsdf.is_card || is_lifted) add_diffuse(bsdf, direction, total);
    // No BSDF sample goes that way.
    if (is_lifted && !is_above) total.pdf = 0.0;
    if (HAS_DIFFUSE_TRANSMISSION && (!is_above || bsdf.is_card)) add_translucency(bsdf, direction, total);
    return total;
}

// The rough specular, glass and coat lobes.
BsdfEval evaluate_specular(Bsdf bsdf, vec3 direction) {
    BsdfEval total = BsdfEval(vec3(0.0), 0.0);
    bool is_rough = HAS_SPECULAR && !is_smooth(bsdf.alpha);
    if (dot(direction, bsdf.geometric_normal) > 0.0) {
        if (is_rough) add_reflection(bsdf, direction * bsdf.axes, total);
        bool has_rough_coat = HAS_CLEARCOAT && bsdf.coat > 0.0 && bsdf.coat_alpha > SMOOTH_ALPHA;
        if (has_rough_coat) add_coat_reflection(bsdf, direction, total);
    } else if (HAS_GLASS && is_rough && bsdf.glass > 0.0) {
        add_transmission(bsdf, direction * bsdf.axes, total);
    }
    return total;
}

BsdfEval evaluate_bsdf(Bsdf bsdf, vec3 direction, bool is_lifted) {
    if (is_phase_function(bsdf)) {
        float phase = henyey_greenstein(-dot(bsdf.view, direction), bsdf.phase_anisotropy);
        return BsdfEval(bsdf.diffuse * phase, phase);
    }
    BsdfEval diffuse = evaluate_diffuse(bsdf, direction, is_lifted), specular = evaluate_specular(bsdf, direction);
    return BsdfEval(diffuse.value + specular.value, diffuse.pdf + specular.pdf);
}

// Whether `evaluate_bsdf` can give anything, so that sampling a light is worth a ray.
bool has_non_delta_lobes(Bsdf bsdf) {
    return bsdf.lobe_probabilities.x > 0.0 || (bsdf.lobe_probabilities.y + bsdf.lobe_probabilities.z > 0.0 && !is_smooth(bsdf.alpha))
        || (bsdf.lobe_probabilities.w > 0.0 && bsdf.coat_alpha > SMOOTH_ALPHA);
}

// The kinds of lobe, from the smoothest to the roughest.
const uint LOBE_DELTA = 0u;  // a perfect mirror, or perfectly smooth glass
const uint LOBE_GLOSSY = 1u;
const uint LOBE_DIFFUSE = 2u;

struct BsdfSample {
    vec3 direction;
    vec3 weight;  // the value over the density; black if the path ends
    float pdf;    // 0 for a delta lobe
    uint lobe;
    bool is_transmitted;  // through glass
    float spread;  // roughly the lobe's width in radians
};

BsdfSample sample_specular(Bsdf bsdf, float pick, vec2 u) {
    bool is_mirror = is_smooth(bsdf.alpha);
    vec3 half_vector = is_mirror ? vec3(0.0, 0.0, 1.0) : sample_ggx_vndf(bsdf.wo, bsdf.alpha, u);
    float cosine = dot(bsdf.wo, half_vector);
    vec3 fresnel = HAS_GLASS && bsdf.glass > 0.0 ? glass_fresnel(bsdf, cosine) : vec3(0.0);
    float transmit_probability = bsdf.lobe_probabilities.z * (1.0 - reflection_probability(fresnel));

    BsdfSample result;
    result.is_transmitted = HAS_GLASS && pick < transmit_probability;
    vec3 wi = reflect(-bsdf.wo, half_vector);
    if (result.is_transmitted) {
        wi = bsdf.is_thin ? vec3(wi.xy, -wi.z) : refract(-bsdf.wo, half_vector, 1.0 / bsdf.eta);
        result.weight = straight_transmittance(bsdf) * (radiance_scale(bsdf) / transmit_probability);
    } else {
        result.weight = (schlick(bsdf.f0, bsdf.f90, cosine) + bsdf.glass * fresnel)
            / max(bsdf.lobe_probabilities.y + bsdf.lobe_probabilities.z - transmit_probability, 1e-20);
    }
    result.direction = bsdf.axes * wi;
    result.pdf = 0.0;
    result.lobe = is_mirror ? LOBE_DELTA : LOBE_GLOSSY;
    // A facet can send a ray to the wrong side, where another lobe would claim it.
    if (result.is_transmitted ? wi.z >= 0.0 : wi.z <= 0.0) result.direction = vec3(0.0);
    result.spread = is_mirror ? 0.0 : bsdf.alpha.y;
    return result;
}

BsdfSample sample_coat(Bsdf bsdf, vec2 u) {
    bool is_mirror = bsdf.coat_alpha <= SMOOTH_ALPHA;
    mat3 axes = basis_around(bsdf.coat_normal);
    vec3 wo = bsdf.view * axes;
    vec3 wi = reflect(-wo, is_mirror ? vec3(0.0, 0.0, 1.0) : sample_ggx_vndf(wo, vec2(bsdf.coat_alpha), u));
    vec3 weight = vec3(bsdf.coat * coat_fresnel(wo.z) / bsdf.lobe_probabilities.w);
    uint lobe = is_mirror ? LOBE_DELTA : LOBE_GLOSSY;
    return BsdfSample(wi.z > 0.0 ? axes * wi : vec3(0.0), weight, 0.0, lobe, false, bsdf.coat_alpha);
}

BsdfSample sample_diffuse(Bsdf bsdf, float pick, vec2 u) {
    bool is_translucent = HAS_DIFFUSE_TRANSMISSION && 1.0 - pick <= bsdf.lobe_probabilities.x * translucent_fraction(bsdf);
    vec3 direction = basis_around(bsdf.normal) * sample_cosine(u) * (is_translucent ? -1.0 : 1.0);
    bool is_on_its_side = bsdf.is_card || dot(direction, bsdf.geometric_normal) > 0.0 != is_translucent;
    return BsdfSample(is_on_its_side ? direction : vec3(0.0), vec3(0.0), 0.0, LOBE_DIFFUSE, false, 1.0);
}

// `pick` chooses a lobe, the diffuse ones last, and `u` a direction, which is 0 if it has gone to the wrong side.
// Only a delta lobe's sample has its weight yet.
BsdfSample sample_lobe(Bsdf bsdf, float pick, vec2 u) {
    if (is_phase_function(bsdf)) {
        return BsdfSample(sample_henyey_greenstein(-bsdf.view, bsdf.phase_anisotropy, u), vec3(0.0), 0.0, LOBE_DIFFUSE, false, 1.0);
    }
    BsdfSample result;
    float specular_probability = bsdf.lobe_probabilities.y + bsdf.lobe_probabilities.z;
    if (HAS_SPECULAR && pick < specular_probability) result = sample_specular(bsdf, pick, u);
    else if (HAS_CLEARCOAT && pick < specular_probability + bsdf.lobe_probabilities.w) result = sample_coat(bsdf, u);
    else result = sample_diffuse(bsdf, pick, u);

    float height = dot(result.direction, bsdf.geometric_normal);
    bool is_valid = result.lobe == LOBE_DIFFUSE ? height != 0.0 : result.is_transmitted ? height < 0.0 : height > 0.0;
    result.direction = is_valid ? normalize(result.direction) : vec3(0.0);
    if (!is_valid) result.weight = vec3(0.0);
    return result;
}

// A rough lobe's sample is weighed against all the rough lobes.
BsdfSample sample_bsdf(Bsdf bsdf, float pick, vec2 u) {
    BsdfSample result = sample_lobe(bsdf, pick, u);
    if (result.lobe != LOBE_DELTA && result.direction != vec3(0.0)) {
        BsdfEval scattering = evaluate_bsdf(bsdf, result.direction, false);
        result.pdf = scattering.pdf;
        result.weight = scattering.pdf > 1e-20 ? scattering.value / scattering.pdf : vec3(0.0);
    }
    return result;
}
