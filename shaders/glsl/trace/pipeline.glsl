// The `pipeline` tracer. Only ray generation traces: the other stages just fill in the payload.
#include "trace/driver.glsl"
#include "trace/payload.glsl"

Hit find_hit(inout ShadowRay shadow, Ray ray, inout RayOptions options, bool accepts_any_hit) {
    payload.options = options;
    if (accepts_any_hit) payload.hit.instance = 0u;
    traceRayEXT(accelerationStructureEXT(frame.tlas), ray_flags(options, accepts_any_hit), instance_mask(options), 0, 0, 0,
        ray.origin, ray.t_min, ray.direction, ray.t_max, 0);
    options.flags = payload.options.flags;
    options.rank = payload.options.rank;
    return payload.hit;
}
