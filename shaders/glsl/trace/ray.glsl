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

const uint RAY_HIT_BACK = 0x100u;            // set by the tracer, if the closest hit is a back face
const uint RAY_SKIPS_ALL_BACKS = 0x200u;     // of double-sided materials too
const uint RAY_SKIPS_OUTLINES = 0x400u;
const uint RAY_SKIPS_BACKDROPS = 0x800u;     // the side of an unlit surface that lets light pass
const uint RAY_RANKS_MARKS = 0x1000u;        // hits nothing, and finds the highest `rank` below `max_rank`
const uint RAY_FOUND_SEVERAL = 0x2000u;      // set by the tracer, if there were lower ranks too
const uint RAY_FINDS_MARK = 0x4000u;         // hits only the blended triangle of this `rank`
const uint RAY_FINDS_VOLUME_BACK = 0x8000u;  // hits only the backs of volumes
const uint RAY_PREFERS_FRONT = 0x10000u;     // only with BIASES_BACK_FACES
const uint RAY_FINDS_FOREGROUND = 0x20000u;  // hits only the camera's foreground layers
const uint RAY_CROSSING_SHIFT = 18u;         // two bits for which glass a shadow ray crosses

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
    float marks_after;  // nearer blended surfaces have been dealt with
    uint max_rank;
    uint rank;
};

RayOptions ray_options(uint flags, uint seed) {
    return RayOptions(flags, seed, 0.0, NONE, 0u);
}

void note_side(inout RayOptions options, bool is_front) {
    options.flags = is_front ? options.flags & ~RAY_HIT_BACK : options.flags | RAY_HIT_BACK;
}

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
    uint medium;  // the material of the volume that it starts in, or NONE
};

const ShadowRay NO_SHADOW_RAY = ShadowRay(Ray(vec3(0.0), 0.0, vec3(0.0), 0.0), RayOptions(0u, 0u, 0.0, 0u, 0u), false, true, NONE);

ShadowRay make_shadow_ray(Ray ray, RayOptions options, uint medium) {
    options.flags |= RAY_SKIPS_LAYERS;
    if ((options.flags & RAY_SHADOW) != 0u) options.flags |= RAY_SKIPS_OUTLINES | RAY_SKIPS_BACKDROPS;
    return ShadowRay(ray, options, is_traceable(ray), false, medium);
}

void finish_shadow_ray(inout ShadowRay shadow, Hit blocker, RayOptions options) {
    shadow.options.flags = options.flags;
    shadow.is_pending = false;
    shadow.is_blocked = blocker.instance != NONE;
}
