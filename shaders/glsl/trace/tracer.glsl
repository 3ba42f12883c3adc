// The interface that kernels trace through. Each tracer defines
//     Hit find_hit(inout Shadow shadow, Ray ray, inout Rules rules, bool any_will_do)
// Only one that `TAKES_SHADOWS_ALONG` may get a `shadow` that is waiting. It answers that, and then traces `ray` unless
// its `t_max` is 0.
#include "trace/candidate.glsl"

#if defined(TRACER_PIPELINE)
#include "trace/pipeline.glsl"
#elif defined(TRACER_QUERY)
#include "trace/query.glsl"
#else
#include "trace/compute.glsl"
#endif

// Traces a shadow ray and another at once. If `any_will_do`, the hit tells only whether there was one.
Hit trace(inout Shadow shadow, Ray ray, Rules rules, bool any_will_do) {
    if (!is_traceable(ray)) ray.t_max = 0.0;
    return shadow.is_waiting || ray.t_max > 0.0 ? find_hit(shadow, ray, rules, any_will_do) : MISS;
}

Hit trace_closest(Ray ray, Rules rules) {
    Shadow none = NO_SHADOW;
    return trace(none, ray, rules, false);
}

// Answers a shadow ray that goes alone.
void trace_shadow(inout Shadow shadow) {
    if (!shadow.is_waiting) return;
    Shadow none = NO_SHADOW;
    Rules rules = shadow.rules;
    Hit blocker = find_hit(none, shadow.ray, rules, true);
    answer(shadow, blocker, rules);
}
