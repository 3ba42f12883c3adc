// The `pipeline` tracer. Only ray generation traces: the other stages just fill in the payload.
#include "trace/driver.glsl"
#include "trace/payload.glsl"

Hit find_hit(inout Shadow shadow, Ray ray, inout Rules rules, bool any_will_do) {
    payload.rules = rules;
    if (any_will_do) payload.hit.instance = 0u;
    traceRayEXT(accelerationStructureEXT(frame.tlas), ray_flags(rules, any_will_do), instance_mask(rules), 0, 0, 0,
        ray.origin, ray.t_min, ray.direction, ray.t_max, 0);
    rules.flags = payload.rules.flags;
    return payload.hit;
}
