// glTF's layers, flattened for one view into lobes whose weights add up to at most 1.
//
// Each layer passes on what its albedo leaves over, and the light that a microfacet lobe loses to multiple scattering
// is put back by scaling it (Turquin 2019). A white material therefore neither gains nor loses energy.
#include "bsdf/fresnel.glsl"
#include "bsdf/ggx.glsl"
#include "bsdf/iridescence.glsl"
#include "bsdf/tables.glsl"
#include "material/interface.glsl"

struct Bsdf {
    vec3 view;
    vec3 geometric_normal;

    vec3 normal;  // of the diffuse and sheen lobes
    bool is_card;     // whether they reach behind the real surface, as far as that normal does
    float lift;       // as in `Surface`
    float bumpiness;  // 1 less the length of the mean normal, where bumps are finer than the ray
    vec3 diffuse;
    vec3 translucency;  // the albedo of the diffuse transmission
    vec3 sheen;
    float sheen_roughness;
    vec3 sheen_albedo;

    mat3 axes;  // of the specular and glass lobes
    vec3 wo;    // the view in those axes
    vec2 alpha;
    vec3 f0;
    vec3 f90;
    vec3 specular_albedo;

    float glass;
    float glass_compensation;
    vec3 tint;
    float eta;
    bool is_thin;
    vec3 glass_f0;
    vec3 glass_f90;

    vec3 coat_normal;
    float coat_alpha;
    float coat;
    float coat_albedo;

    vec4 lobe_probabilities;  // of sampling the diffuse, specular, glass and coat lobes

    // In fog and smoke, a phase function takes the place of the diffuse lobe, and there is no other.
    uint is_in_air;
    float phase_anisotropy;
};

bool is_phase_function(Bsdf bsdf) {
    return HAS_AIR && bsdf.is_in_air != 0u;
}

// It has no lobes yet.
Bsdf black_bsdf(vec3 view, vec3 normal) {
    const vec3 BLACK = vec3(0.0);
    return Bsdf(view, normal, normal, false, 0.0, 0.0, BLACK, BLACK, BLACK, 0.0, BLACK, mat3(1.0), vec3(0.0, 0.0, 1.0), vec2(1.0),
        BLACK, BLACK, BLACK, 0.0, 1.0, BLACK, 1.0, true, BLACK, BLACK, normal, 1.0, 0.0, 0.0, vec4(0.0), 0u, 0.0);
}

Bsdf make_phase_function(vec3 view, vec3 albedo, float anisotropy) {
    Bsdf bsdf = black_bsdf(view, view);
    bsdf.diffuse = albedo;
    bsdf.lobe_probabilities.x = 1.0;
    bsdf.is_in_air = 1u;
    bsdf.phase_anisotropy = anisotropy;
    return bsdf;
}

// Tilts a shading normal just enough that its mirror direction clears the real surface (Keller et al. 2017).
vec3 reflecting_normal(vec3 normal, vec3 geometric_normal, vec3 view) {
    vec3 mirrored = reflect(-view, normal);
    float height = dot(mirrored, geometric_normal), lowest = min(0.9 * dot(view, geometric_normal), 0.02);
    if (height >= lowest && dot(normal, view) > 0.0) return normal;
    vec3 along = normalize_or(mirrored - height * geometric_normal, basis_around(geometric_normal)[0]);
    return normalize_or(view + along * sqrt(1.0 - square(lowest)) + lowest * geometric_normal, geometric_normal);
}

// Vertex normals may disagree with the winding.
vec3 facing(vec3 normal, vec3 geometric_normal) {
    return dot(normal, geometric_normal) < 0.0 ? -normal : normal;
}

vec3 multiple_scattering_scale(vec3 f0, vec2 albedo) {
    return 1.0 + f0 * (1.0 / (albedo.x + albedo.y) - 1.0);
}

// The exact curve, stretched between the reflectances that the specular factors and a film ask for.
vec3 glass_fresnel(Bsdf bsdf, float cosine) {
    float exact = dielectric_fresnel(cosine, bsdf.eta), f0 = f0_from_ior(bsdf.eta);
    if (exact >= 1.0) return vec3(1.0);
    return mix(bsdf.glass_f0, bsdf.glass_f90, saturate((exact - f0) / max(1.0 - f0, 1e-6)));
}

// Each `add_` function takes the fraction of light that reaches its layer, and returns the fraction that goes on.
float add_coat(inout Bsdf bsdf, Surface surface) {
    vec3 normal = facing(surface.clearcoat_normal, bsdf.geometric_normal);
    bsdf.coat_normal = reflecting_normal(normal, bsdf.geometric_normal, bsdf.view);
    bsdf.coat_alpha = ggx_alpha(surface.clearcoat_roughness, 0.0).x;
    float cosine = dot(bsdf.coat_normal, bsdf.view);
    vec2 albedo = ggx_albedo(vec3(0.0, 0.0, cosine), surface.clearcoat_roughness, 0.0);
    bsdf.coat = surface.clearcoat * multiple_scattering_scale(vec3(COAT_F0), albedo).x;
    bsdf.coat_albedo = min(bsdf.coat * (COAT_F0 * albedo.x + albedo.y), 1.0);
    return 1.0 - bsdf.coat_albedo;
}

float add_sheen(inout Bsdf bsdf, Surface surface, float arriving) {
    float albedo = sheen_albedo(dot(bsdf.normal, bsdf.view), surface.sheen_roughness);
    // The lobe is not physical, and exceeds 1 at the horizon.
    bsdf.sheen = arriving * surface.sheen_color / max(albedo, 1.0);
    bsdf.sheen_roughness = surface.sheen_roughness;
    bsdf.sheen_albedo = bsdf.sheen * albedo;
    return arriving - max_component(bsdf.sheen_albedo);
}

void add_diffuse_lobes(inout Bsdf bsdf, Surface surface, float arriving) {
    float transmitted = HAS_DIFFUSE_TRANSMISSION ? surface.diffuse_transmission : 0.0;
    bsdf.diffuse = arriving * (1.0 - transmitted) * surface.base_color;
    if (HAS_DIFFUSE_TRANSMISSION) bsdf.translucency = arriving * transmitted * surface.diffuse_transmission_color;
}

void orient_specular(inout Bsdf bsdf, Surface surface) {
    vec3 normal = reflecting_normal(bsdf.normal, bsdf.geometric_normal, bsdf.view);
    bsdf.axes = basis_around(normal);
    if (HAS_ANISOTROPY) {
        vec3 across = normalize_or(cross(normal, surface.anisotropy_direction), bsdf.axes[1]);
        bsdf.axes = mat3(cross(across, normal), across, normal);
    }
    bsdf.wo = bsdf.view * bsdf.axes;
    bsdf.wo.z = max(bsdf.wo.z, 1e-4);
    bsdf.alpha = ggx_alpha(surface.roughness, HAS_ANISOTROPY ? surface.anisotropy : 0.0);
}

void add_base(inout Bsdf bsdf, Surface surface, float arriving, bool is_front) {
    orient_specular(bsdf, surface);
    vec2 albedo = ggx_albedo(bsdf.wo, surface.roughness, surface.anisotropy);
    vec3 metal_f0 = surface.base_color, metal_f90 = vec3(1.0);
    vec3 f0 = min(f0_from_ior(surface.ior) * surface.specular_color, 1.0) * surface.specular;
    vec3 f90 = vec3(surface.specular);
    if (HAS_IRIDESCENCE && surface.iridescence > 0.0) {
        // The film's colour at the view's angle stands for the whole lobe.
        float ior = surface.iridescence_ior, thickness = surface.iridescence_thickness;
        vec3 on_metal = film_reflectance(bsdf.wo.z, ior, thickness, metal_f0);
        vec3 on_dielectric = film_reflectance(bsdf.wo.z, ior, thickness, f0);
        metal_f0 = mix(metal_f0, on_metal, surface.iridescence);
        metal_f90 = mix(metal_f90, on_metal, surface.iridescence);
        f0 = mix(f0, on_dielectric, surface.iridescence);
        f90 = mix(f90, on_dielectric, surface.iridescence);
    }

    float dielectric = arriving * (1.0 - surface.metallic);
    bsdf.glass = HAS_GLASS ? dielectric * surface.transmission : 0.0;
    float opaque = dielectric - bsdf.glass;
    vec3 metal_scale = arriving * surface.metallic * multiple_scattering_scale(metal_f0, albedo);
    vec3 dielectric_scale = multiple_scattering_scale(f0, albedo);
    bsdf.f0 = metal_scale * metal_f0 + opaque * dielectric_scale * f0;
    bsdf.f90 = metal_scale * metal_f90 + opaque * dielectric_scale * f90;
    bsdf.specular_albedo = bsdf.f0 * albedo.x + bsdf.f90 * albedo.y;
    float reflected = max_component(dielectric_scale * (f0 * albedo.x + f90 * albedo.y));
    add_diffuse_lobes(bsdf, surface, opaque * saturate(1.0 - reflected));

    if (bsdf.glass > 0.0) {
        bool is_mirror = is_smooth(bsdf.alpha);
        float ior = is_mirror || abs(surface.ior - 1.0) > MIN_ROUGH_IOR - 1.0 ? surface.ior : MIN_ROUGH_IOR;
        bsdf.eta = is_front || bsdf.is_thin ? ior : 1.0 / ior;
        bsdf.tint = surface.base_color;
        bsdf.glass_f0 = f0;
        bsdf.glass_f90 = f90;
        // The glass table is isotropic, so it is read at the mean roughness.
        float roughness = pow(bsdf.alpha.x * bsdf.alpha.y, 0.25);
        float kept = bsdf.is_thin ? albedo.x + albedo.y : glass_albedo(bsdf.wo.z, roughness, bsdf.eta);
        bsdf.glass_compensation = is_mirror ? 1.0 : 1.0 / kept;
    }
}

void set_lobe_probabilities(inout Bsdf bsdf, vec4 weights) {
    bsdf.lobe_probabilities = weights / max(dot(weights, vec4(1.0)), 1e-20);
}

// `normal` is geometric and on the side of `view`. The surface's index of refraction is relative to its outside.
Bsdf make_bsdf(Surface surface, vec3 normal, vec3 view, bool is_front, bool has_volume) {
    Bsdf bsdf = black_bsdf(view, normal);
    bsdf.normal = surface._is_card ? surface.normal : facing(surface.normal, normal);
    bsdf.is_card = surface._is_card;
    bsdf.lift = surface._lift;
    bsdf.bumpiness = HAS_TEXTURES ? surface._normal_variance / (1.0 + surface._normal_variance) : 0.0;
    bsdf.is_thin = !has_volume;
    float arriving = 1.0;
    // A coat lies on the outside of a solid.
    if (HAS_CLEARCOAT && surface.clearcoat > 0.0 && (is_front || !has_volume)) arriving = add_coat(bsdf, surface);
    if (HAS_SHEEN && max_component(surface.sheen_color) > 0.0) arriving = add_sheen(bsdf, surface, arriving);
    if (HAS_SPECULAR) add_base(bsdf, surface, arriving, is_front);
    else add_diffuse_lobes(bsdf, surface, arriving);

    float diffuse_albedo = average(bsdf.diffuse + bsdf.sheen_albedo + bsdf.translucency);
    set_lobe_probabilities(bsdf, vec4(diffuse_albedo, average(bsdf.specular_albedo), bsdf.glass, bsdf.coat_albedo));
    return bsdf;
}

// What glass lets through without bending it.
vec3 straight_transmittance(Bsdf bsdf) {
    return bsdf.glass * bsdf.tint * (1.0 - glass_fresnel(bsdf, bsdf.wo.z));
}

// Whether light crosses it without changing direction.
bool is_thin_dielectric(Bsdf bsdf) {
    return HAS_GLASS && bsdf.glass > 0.0 && bsdf.is_thin && is_smooth(bsdf.alpha);
}
