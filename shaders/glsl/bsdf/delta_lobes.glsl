// The delta lobes on their own, for a kernel that follows them deterministically.
#include "bsdf/scatter.glsl"

bool has_smooth_base(Bsdf bsdf) {
    return HAS_SPECULAR && is_smooth(bsdf.alpha) && bsdf.lobe_probabilities.y + bsdf.lobe_probabilities.z > 0.0;
}

bool has_smooth_coat(Bsdf bsdf) {
    return HAS_CLEARCOAT && bsdf.coat > 0.0 && bsdf.coat_alpha <= SMOOTH_ALPHA;
}

// A smooth coat over a smooth base reflects about the base's normal.
BsdfSample delta_reflection(Bsdf bsdf) {
    vec3 normal = bsdf.coat_normal, weight = vec3(0.0);
    if (has_smooth_coat(bsdf)) weight += bsdf.coat * coat_fresnel(dot(normal, bsdf.view));
    if (has_smooth_base(bsdf)) {
        normal = bsdf.axes[2];
        weight += schlick(bsdf.f0, bsdf.f90, bsdf.wo.z);
        if (HAS_GLASS && bsdf.glass > 0.0) weight += bsdf.glass * glass_fresnel(bsdf, bsdf.wo.z);
    }
    return BsdfSample(normalize(reflect(-bsdf.view, normal)), weight, 0.0, LOBE_DELTA, false, 0.0);
}

// Its weight leaves out `radiance_scale`.
BsdfSample delta_transmission(Bsdf bsdf) {
    BsdfSample result = BsdfSample(-bsdf.view, vec3(0.0), 0.0, LOBE_DELTA, true, 0.0);
    if (!HAS_GLASS || bsdf.glass == 0.0 || !is_smooth(bsdf.alpha)) return result;
    if (!bsdf.is_thin) result.direction = normalize_or(refract(-bsdf.view, bsdf.axes[2], 1.0 / bsdf.eta), bsdf.view);
    if (dot(result.direction, bsdf.geometric_normal) < 0.0) result.weight = straight_transmittance(bsdf);
    return result;
}

// Glass can still reflect after this, so the caller must drop such samples.
void remove_delta_reflection(inout Bsdf bsdf) {
    if (has_smooth_coat(bsdf)) bsdf.lobe_probabilities.w = bsdf.coat_albedo = 0.0;
    if (has_smooth_base(bsdf)) {
        bsdf.lobe_probabilities.y = 0.0;
        bsdf.specular_albedo = vec3(0.0);
    }
    set_lobe_probabilities(bsdf, bsdf.lobe_probabilities);
}
