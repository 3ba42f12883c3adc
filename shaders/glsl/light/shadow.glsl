#include "bsdf/lobes.glsl"
#include "material/surface.glsl"
#include "trace/tracer.glsl"

// Behind more layers than this, a light counts as hidden and a camera ray as ended.
const uint MAX_LAYERS = 32u;

// Steps past a layer, and past its twin on a shared edge.
float just_after(float t) {
    return t * 1.000002;
}

// What reaches the end of a ray that has been traced. Only thin dielectrics let light through, unless `any_glass` does.
vec3 transmittance(ShadowRay shadow, bool any_glass) {
    if (shadow.is_blocked) return vec3(0.0);
    Ray ray = shadow.ray;
    RayOptions options = RayOptions(shadow.options.flags & ~RAY_SKIPS_LAYERS, shadow.options.seed, 0.0);
    bool composites = HAS_BLENDING && (options.flags & RAY_STOCHASTIC_ALPHA) == 0u;
    if (!(HAS_GLASS || composites) || (options.flags & RAY_CROSSED_A_LAYER) == 0u) return vec3(1.0);

    // Layers are taken in order here, where a custom material can be called and none is counted twice.
    vec3 passed = vec3(1.0);
    for (uint layer = 0u; layer < MAX_LAYERS && max_component(passed) > 0.0; layer++) {
        Hit hit = trace_closest(ray, options);
        if (hit.instance == NONE) return passed;
        Intersection isect = resolve_hit(hit);
        vec3 through = vec3(0.0);
        if (HAS_GLASS && has_flag(isect, MATERIAL_GLASS)) {
            SurfacePoint point = point_at(isect, ray.direction);
            bool has_volume = has_flag(isect, MATERIAL_VOLUME);
            Surface surface = surface_at(isect, point, ray.direction, 0.0, true);
            // Every face is met as if from outside, since an unbent ray has no critical angle.
            Bsdf bsdf = make_bsdf(surface, point.normal, -ray.direction, true, has_volume);
            if (any_glass || is_thin_dielectric(bsdf)) through = straight_transmittance(bsdf);
            if (has_volume && !point.is_front) {
                through *= exp(-frame.materials.at[isect.material].absorption * (hit.t - options.layers_after));
            }
        }
        passed *= composites ? mix(vec3(1.0), through, coverage(isect, ray.direction)) : through;
        options.layers_after = just_after(hit.t);
    }
    return vec3(0.0);
}

vec3 transmittance(Ray ray, RayOptions options, bool any_glass) {
    ShadowRay shadow = make_shadow_ray(ray, options);
    trace_shadow(shadow);
    return transmittance(shadow, any_glass);
}
