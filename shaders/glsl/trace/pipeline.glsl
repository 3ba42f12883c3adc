// The `pipeline` tracer. Only ray generation traces: the other stages just fill in the payload.
#include "trace/driver.glsl"
#include "trace/payload.glsl"

Hit find_hit(inout ShadowRay shadow, Ray ray, inout RayOptions options, bool accepts_any_hit) {
    payload.options = options;
    // A ray that accepts any hit runs no shader on one, and leaves this as it is.
    payload.hit = Hit(0.0, 0u, 0u, 0u, vec2(0.0));
    traceRayEXT(accelerationStructureEXT(frame.tlas), ray_flags(options, accepts_any_hit), instance_mask(options), 0, 0, 0,
        ray.origin, ray.t_min, ray.direction, ray.t_max, 0);
    // No ray has the highest flag.
    if (IS_EMULATED) frame_index_from_trace = payload.options.flags >> 31;
    options.flags = payload.options.flags;
    options.rank = payload.options.rank;
    return payload.hit;
}
