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

Hit trace_closest(Ray ray, Rules rules) {
    return is_traceable(ray) ? find_hit(ray, rules, false) : MISS;
}

bool is_occluded(Ray ray, inout Rules rules) {
    return is_traceable(ray) && find_hit(ray, rules, true).instance != NONE;
}
