// The interface that kernels trace through. Each tracer defines
//     Hit find_hit(Ray ray, inout Rules rules, bool any_will_do)
#include "trace/candidate.glsl"

#if defined(TRACER_PIPELINE)
#include "trace/pipeline.glsl"
#elif defined(TRACER_QUERY)
#include "trace/query.glsl"
#else
#include "trace/compute.glsl"
#endif

// If `any_will_do`, the hit tells only whether there was one.
Hit trace(Ray ray, Rules rules, bool any_will_do) {
    return is_traceable(ray) ? find_hit(ray, rules, any_will_do) : MISS;
}

Hit trace_closest(Ray ray, Rules rules) {
    return trace(ray, rules, false);
}

bool is_occluded(Ray ray, inout Rules rules) {
    return is_traceable(ray) && find_hit(ray, rules, true).instance != NONE;
}
