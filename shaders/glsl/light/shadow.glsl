// How much light comes along a shadow ray, through glass, blended surfaces, fog and smoke.
#include "air/air.glsl"
#include "kernels/visible.glsl"
#include "light/crossing.glsl"

// Bounds the work for one ray. Layers beyond these are left out.
const uint MAX_LAYERS = 1024u;
const float MIN_TRANSMITTANCE = 1e-5;

// What one face of glass passes, and in `stretch` how long the refracted way inside is against the straight one.
vec3 glass_transmittance(Intersection isect, SurfacePoint point, ShadowRay shadow, Media media, out float stretch) {
    Surface surface = surface_at(isect, point, shadow.ray.direction, POINT_FOOTPRINT, true);
    surface.ior = relative_ior(surface.ior, media, isect, point.is_front);
    // An unbent ray has no critical angle, so every face is met as if from the thinner side.
    surface.ior = max(surface.ior, 1.0 / surface.ior);
    Bsdf bsdf = make_bsdf(surface, point.normal, -shadow.ray.direction, true, has_flag(isect, MATERIAL_VOLUME));
    stretch = bsdf.wo.z * inversesqrt(max(refracted_cosine_squared(bsdf.wo.z, surface.ior), 1e-8));
    bool may_cross = glass_crossing(isect, point, bsdf) <= shadow.options.flags >> RAY_CROSSING_SHIFT;
    return may_cross ? straight_transmittance(bsdf) : vec3(0.0);
}

// The medium's transmittance from the distance `from` to the light. One that is never left ends somewhere.
vec3 rest_of_medium(uint medium, Ray ray, float from) {
    return ray.t_max < FAR_AWAY ? medium_transmittance(medium, max(ray.t_max - from, 0.0)) : vec3(1.0);
}

vec3 layer_transmittance(ShadowRay shadow) {
    Ray ray = shadow.ray;
    RayOptions options = ray_options(shadow.options.flags & ~RAY_SKIPS_LAYERS, shadow.options.seed);
    bool composites = HAS_BLENDING && (options.flags & RAY_STOCHASTIC_ALPHA) == 0u;
    if (!(HAS_GLASS || composites) || (options.flags & RAY_CROSSED_A_LAYER) == 0u) return rest_of_medium(shadow.medium, ray, 0.0);

    // Layers are taken in order here, where a custom material can be called and none is counted twice.
    options.flags &= ~RAY_CROSSED_A_LAYER;
    vec3 passed = vec3(1.0);
    Cursor cursor = START_OF_RAY;
    Media media = entering(IN_AIR, shadow.medium);
    float last_boundary = 0.0;
    for (uint layer = 0u; layer < MAX_LAYERS; layer++) {
        uint find = composites ? FIND_MARKS_IN_ORDER : 0u;
        if (innermost(media) != NONE) find |= FIND_FRONT_OVER_BACK | FIND_LEFT_VOLUME;
        Hit hit = find_surface(ray, options, find, cursor);
        if (hit.instance == NONE) break;
        Intersection isect = resolve_hit(hit);
        vec3 through = vec3(0.0);
        if (HAS_GLASS && has_flag(isect, MATERIAL_GLASS)) {
            SurfacePoint point = point_at(isect, ray.direction);
            float stretch;
            through = glass_transmittance(isect, point, shadow, media, stretch);
            if (HAS_VOLUMES && has_flag(isect, MATERIAL_VOLUME)) {
                // A ray that leaves a volume was inside it, even if it did not know.
                uint medium = innermost(media) == NONE && !point.is_front ? isect.material : innermost(media);
                passed *= medium_transmittance(medium, (hit.t - last_boundary) * (point.is_front ? 1.0 : stretch));
                media = media_beyond(media, isect, point.is_front, cursor.beaten);
                last_boundary = hit.t;
            }
        }
        passed *= composites ? mix(vec3(1.0), through, coverage(isect, ray.direction)) : through;
        if (!exceeds(max_component(passed), MIN_TRANSMITTANCE)) return vec3(0.0);
        if (!composites || !has_flag(isect, MATERIAL_BLEND)) step_past(ray, hit, cursor);
    }
    return passed * rest_of_medium(innermost(media), ray, last_boundary);
}

// For a shadow ray that has been traced.
vec3 transmittance(ShadowRay shadow) {
    if (shadow.is_blocked) return vec3(0.0);
    vec3 passed = layer_transmittance(shadow);
    return HAS_AIR && passed != vec3(0.0) ? passed * air_transmittance(shadow.ray, shadow.options) : passed;
}

vec3 trace_transmittance(ShadowRay shadow) {
    trace_shadow(shadow);
    return transmittance(shadow);
}
