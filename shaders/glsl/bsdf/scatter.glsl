// Evaluation, density and sampling of the lobes, side by side. Directions are in world space.
#include "bsdf/lobes.glsl"
#include "bsdf/sheen.glsl"

// The BSDF times the cosine, and the density with which `sample_bsdf` picks that direction. Mirrors add to neither.
struct Scattering {
    vec3 value;
    float pdf;
};

// How often glass reflects instead of transmitting. Both stay possible wherever either carries light.
float reflection_chance(vec3 reflectance) {
    return average(reflectance);
}

void add_diffuse(Bsdf bsdf, vec3 direction, inout Scattering total) {
    float cosine = dot(bsdf.normal, direction);
    if (cosine <= 0.0) return;
    total.value += bsdf.diffuse * (cosine / PI);
    total.pdf += bsdf.chances.x * cosine / PI;
    if (HAS_SHEEN) {
        float facet_cosine = dot(bsdf.normal, normalize(bsdf.view + direction));
        float outgoing = max(dot(bsdf.normal, bsdf.view), 1e-4);
        total.value += bsdf.sheen * sheen_lobe(outgoing, cosine, facet_cosine, bsdf.sheen_roughness);
    }
}

void add_reflection(Bsdf bsdf, vec3 wi, inout Scattering total) {
    if (wi.z <= 0.0) return;
    vec3 facet = normalize(bsdf.wo + wi);
    float cosine = dot(bsdf.wo, facet), chance = bsdf.chances.y;
    vec3 reflectance = schlick(bsdf.head_on, bsdf.grazing, cosine);
    if (HAS_GLASS && bsdf.glass > 0.0) {
        vec3 fresnel = glass_fresnel(bsdf, cosine);
        reflectance += bsdf.glass * bsdf.glass_compensation * fresnel;
        chance += bsdf.chances.z * reflection_chance(fresnel);
    }
    float pdf = ggx_reflection_pdf(bsdf.wo, facet, bsdf.alpha);
    total.value += reflectance * (pdf * ggx_unshadowed(bsdf.wo, wi, bsdf.alpha));
    total.pdf += chance * pdf;
}

// Radiance is squeezed by η² on entering a denser medium.
float radiance_scale(Bsdf bsdf) {
    return bsdf.is_thin ? 1.0 : 1.0 / square(bsdf.eta);
}

void add_transmission(Bsdf bsdf, vec3 wi, inout Scattering total) {
    if (wi.z >= 0.0) return;
    vec3 facet;
    float pdf;
    if (bsdf.is_thin) {
        // A thin sheet transmits its reflection lobe, mirrored.
        facet = normalize(bsdf.wo + vec3(wi.xy, -wi.z));
        pdf = ggx_reflection_pdf(bsdf.wo, facet, bsdf.alpha);
    } else {
        facet = facing(normalize(bsdf.wo + bsdf.eta * wi), vec3(0.0, 0.0, 1.0));
        if (dot(bsdf.wo, facet) <= 0.0 || dot(wi, facet) >= 0.0) return;
        pdf = ggx_refraction_pdf(bsdf.wo, wi, facet, bsdf.alpha, bsdf.eta);
    }
    vec3 fresnel = glass_fresnel(bsdf, dot(bsdf.wo, facet));
    float scale = bsdf.glass * bsdf.glass_compensation * radiance_scale(bsdf);
    total.value += bsdf.tint * (1.0 - fresnel) * (scale * pdf * ggx_unshadowed(bsdf.wo, wi, bsdf.alpha));
    total.pdf += bsdf.chances.z * (1.0 - reflection_chance(fresnel)) * pdf;
}

void add_coat_reflection(Bsdf bsdf, vec3 direction, inout Scattering total) {
    mat3 axes = basis_around(bsdf.coat_normal);
    vec3 wo = bsdf.view * axes, wi = direction * axes;
    if (wi.z <= 0.0 || wo.z <= 0.0) return;
    vec3 facet = normalize(wo + wi);
    vec2 alpha = vec2(bsdf.coat_alpha);
    float pdf = ggx_reflection_pdf(wo, facet, alpha);
    total.value += bsdf.coat * coat_fresnel(dot(wo, facet)) * pdf * ggx_unshadowed(wo, wi, alpha);
    total.pdf += bsdf.chances.w * pdf;
}

Scattering evaluate_bsdf(Bsdf bsdf, vec3 direction) {
    Scattering total = Scattering(vec3(0.0), 0.0);
    bool is_rough = HAS_SPECULAR && !is_smooth(bsdf.alpha);
    // The real surface decides the side, so that a tilted normal leaks no light.
    if (dot(direction, bsdf.geometric_normal) > 0.0) {
        add_diffuse(bsdf, direction, total);
        if (is_rough) add_reflection(bsdf, direction * bsdf.axes, total);
        bool has_rough_coat = HAS_CLEARCOAT && bsdf.coat > 0.0 && bsdf.coat_alpha > SMOOTH_ALPHA;
        if (has_rough_coat) add_coat_reflection(bsdf, direction, total);
    } else if (HAS_GLASS && is_rough && bsdf.glass > 0.0) {
        add_transmission(bsdf, direction * bsdf.axes, total);
    }
    return total;
}

// Whether `evaluate_bsdf` can give anything, so that sampling a light is worth a ray.
bool takes_light_samples(Bsdf bsdf) {
    return bsdf.chances.x > 0.0 || (bsdf.chances.y + bsdf.chances.z > 0.0 && !is_smooth(bsdf.alpha))
        || (bsdf.chances.w > 0.0 && bsdf.coat_alpha > SMOOTH_ALPHA);
}

struct BsdfSample {
    vec3 direction;
    vec3 weight;  // the value over the density; black if the path ends
    float pdf;    // 0 for a mirror
    bool is_transmitted;
    float spread;  // roughly the lobe's width in radians
};

BsdfSample sample_specular(Bsdf bsdf, float pick, vec2 u) {
    bool is_mirror = is_smooth(bsdf.alpha);
    vec3 facet = is_mirror ? vec3(0.0, 0.0, 1.0) : sample_visible_facet(bsdf.wo, bsdf.alpha, u);
    float cosine = dot(bsdf.wo, facet);
    vec3 fresnel = HAS_GLASS && bsdf.glass > 0.0 ? glass_fresnel(bsdf, cosine) : vec3(0.0);
    float transmit_chance = bsdf.chances.z * (1.0 - reflection_chance(fresnel));

    BsdfSample result;
    result.is_transmitted = HAS_GLASS && pick < transmit_chance;
    vec3 wi = reflect(-bsdf.wo, facet);
    if (result.is_transmitted) {
        wi = bsdf.is_thin ? vec3(wi.xy, -wi.z) : refract(-bsdf.wo, facet, 1.0 / bsdf.eta);
        result.weight = straight_transmittance(bsdf) * (radiance_scale(bsdf) / transmit_chance);
    } else {
        result.weight = (schlick(bsdf.head_on, bsdf.grazing, cosine) + bsdf.glass * fresnel)
            / max(bsdf.chances.y + bsdf.chances.z - transmit_chance, 1e-20);
    }
    result.direction = bsdf.axes * wi;
    result.pdf = is_mirror ? 0.0 : 1.0;
    // A facet can send a ray to the wrong side, where another lobe would claim it.
    if (result.is_transmitted ? wi.z >= 0.0 : wi.z <= 0.0) result.direction = vec3(0.0);
    result.spread = is_mirror ? 0.0 : bsdf.alpha.y;
    return result;
}

BsdfSample sample_coat(Bsdf bsdf, vec2 u) {
    bool is_mirror = bsdf.coat_alpha <= SMOOTH_ALPHA;
    mat3 axes = basis_around(bsdf.coat_normal);
    vec3 wo = bsdf.view * axes;
    vec3 wi = reflect(-wo, is_mirror ? vec3(0.0, 0.0, 1.0) : sample_visible_facet(wo, vec2(bsdf.coat_alpha), u));
    vec3 weight = vec3(bsdf.coat * coat_fresnel(wo.z) / bsdf.chances.w);
    return BsdfSample(wi.z > 0.0 ? axes * wi : vec3(0.0), weight, is_mirror ? 0.0 : 1.0, false, bsdf.coat_alpha);
}

// `pick` chooses a lobe and `u` a direction. A rough lobe's sample is weighed against all the rough lobes.
BsdfSample sample_bsdf(Bsdf bsdf, float pick, vec2 u) {
    BsdfSample result;
    float specular_chance = bsdf.chances.y + bsdf.chances.z;
    if (HAS_SPECULAR && pick < specular_chance) result = sample_specular(bsdf, pick, u);
    else if (HAS_CLEARCOAT && pick < specular_chance + bsdf.chances.w) result = sample_coat(bsdf, u);
    else result = BsdfSample(basis_around(bsdf.normal) * sample_cosine(u), vec3(0.0), 1.0, false, 1.0);

    float height = dot(result.direction, bsdf.geometric_normal);
    if (!(result.is_transmitted ? height < 0.0 : height > 0.0)) {
        result.weight = vec3(0.0);
        return result;
    }
    result.direction = normalize(result.direction);
    if (result.pdf > 0.0) {
        Scattering scattering = evaluate_bsdf(bsdf, result.direction);
        result.pdf = scattering.pdf;
        result.weight = scattering.pdf > 1e-20 ? scattering.value / scattering.pdf : vec3(0.0);
    }
    return result;
}
