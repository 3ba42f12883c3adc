// The interface that kernels trace through. Each tracer defines
//     Hit find_hit(inout ShadowRay shadow, Ray ray, inout RayOptions options, bool accepts_any_hit)
// Only one that `FUSES_SHADOW_RAYS` may get a `shadow` that is pending. It traces that, and then traces `ray` unless
// its `t_max` is 0.
#include "trace/candidate.glsl"

#if defined(TRACER_PIPELINE)
#include "trace/pipeline.glsl"
#elif defined(TRACER_QUERY)
#include "trace/query.glsl"
#else
#include "trace/compute.glsl"
#endif

// Traces a shadow ray and another at once. If `accepts_any_hit`, the hit tells only whether there was one.
Hit trace(inout ShadowRay shadow, Ray ray, inout RayOptions options, bool accepts_any_hit) {
    if (!is_traceable(ray)) ray.t_max = 0.0;
    return shadow.is_pending || ray.t_max > 0.0 ? find_hit(shadow, ray, options, accepts_any_hit) : MISS;
}

Hit trace_closest(Ray ray, RayOptions options) {
    ShadowRay none = NO_SHADOW_RAY;
    return trace(none, ray, options, false);
}

// Traces a shadow ray on its own.
void trace_shadow(inout ShadowRay shadow) {
    if (!shadow.is_pending) return;
    ShadowRay none = NO_SHADOW_RAY;
    RayOptions options = shadow.options;
    Hit blocker = find_hit(none, shadow.ray, options, true);
    finish_shadow_ray(shadow, blocker, options);
}
