// What every tracer takes and returns.
#include "lib/frame.glsl"

struct Ray {
    vec3 origin;
    float t_min;
    vec3 direction;
    float t_max;
};

struct Hit {
    float t;
    uint instance;  // NONE for a miss
    uint geometry;
    uint primitive;
    vec2 coordinates;  // the weights of the second and third vertex, or a sphere's octahedral normal
};

const Hit MISS = Hit(FAR_AWAY, NONE, 0u, 0u, vec2(0.0));

const uint RAY_SKIPS_BACK_FACES = 1u;    // of single-sided materials
const uint RAY_STOCHASTIC_ALPHA = 2u;    // otherwise a blended surface is a layer that the kernel composites
const uint RAY_SKIPS_LAYERS = 4u;        // glass and composited surfaces
const uint RAY_CROSSED_A_LAYER = 8u;     // set by the tracer, for RAY_SKIPS_LAYERS

// A ray has at least one kind, and sees the instances whose mask has any of them.
const uint RAY_CAMERA = MASK_CAMERA << MASK_QUERY_SHIFT;
const uint RAY_SHADOW = MASK_SHADOW << MASK_QUERY_SHIFT;
const uint RAY_BOUNCE = MASK_BOUNCE << MASK_QUERY_SHIFT;
const uint RAY_RASTER = MASK_NOT_RASTERIZED << MASK_QUERY_SHIFT;  // for what the visibility buffer does not hold whole
const uint RAY_GAMEPLAY = MASK_GAME;  // the same bit, since no kernel both rasterizes and traces gameplay rays
const uint RAY_KINDS = RAY_CAMERA | RAY_SHADOW | RAY_BOUNCE | RAY_RASTER;

// Which candidates count as hits.
struct RayOptions {
    uint flags;
    uint seed;
    float layers_after;  // nearer layers have been dealt with
};

// The low half of a mask is for pictures, and the high half for gameplay rays.
uint instance_mask(RayOptions options) {
    return (options.flags & RAY_KINDS) >> (IS_RAY_QUERY ? 0u : MASK_QUERY_SHIFT);
}

uint ray_kinds_that_see(uint instance) {
    return frame.shapes.at[frame.instances.at[instance].shape].flags << MASK_QUERY_SHIFT & RAY_KINDS;
}

// Tracing any other ray is undefined, and can stall a GPU.
bool is_traceable(Ray ray) {
    return is_finite(ray.origin) && is_finite(ray.direction) && max_component(abs(ray.direction)) > 0.0
        && ray.t_min >= 0.0 && ray.t_max > ray.t_min;
}

// A ray that asks only whether anything but layers is in its way.
struct ShadowRay {
    Ray ray;
    RayOptions options;  // with RAY_CROSSED_A_LAYER, once it has
    bool is_pending;
    bool is_blocked;
};

const ShadowRay NO_SHADOW_RAY = ShadowRay(Ray(vec3(0.0), 0.0, vec3(0.0), 0.0), RayOptions(0u, 0u, 0.0), false, true);

ShadowRay make_shadow_ray(Ray ray, RayOptions options) {
    return ShadowRay(ray, RayOptions(options.flags | RAY_SKIPS_LAYERS, options.seed, 0.0), is_traceable(ray), false);
}

void finish_shadow_ray(inout ShadowRay shadow, Hit blocker, RayOptions options) {
    shadow.options.flags = options.flags;
    shadow.is_pending = false;
    shadow.is_blocked = blocker.instance != NONE;
}
