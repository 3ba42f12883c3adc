// What every tracer is asked, and what it answers.
#include "lib/features.glsl"
#include "lib/math.glsl"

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
const uint RAY_BLENDS_AT_RANDOM = 2u;    // otherwise a blended surface is a layer that the kernel composites
const uint RAY_SKIPS_LAYERS = 4u;        // glass and composited surfaces
const uint RAY_SKIPS_RASTERIZED = 8u;    // instances that the visibility buffer holds whole
const uint RAY_CROSSED_A_LAYER = 0x100u; // an answer to RAY_SKIPS_LAYERS

// Which candidates count as hits.
struct Rules {
    uint flags;
    uint seed;
    float layers_after;  // nearer layers have been dealt with
};

const uint MASK_EVERYTHING = 1u;
const uint MASK_NOT_RASTERIZED = 2u;
const uint MASK_ON_A_LAYER = 4u;

uint instance_mask(Rules rules) {
    if (ANSWERS_QUESTIONS) return MASK_ON_A_LAYER;
    return (rules.flags & RAY_SKIPS_RASTERIZED) != 0u ? MASK_NOT_RASTERIZED : MASK_EVERYTHING;
}

// Tracing any other ray is undefined, and can stall a GPU.
bool is_traceable(Ray ray) {
    return is_finite(ray.origin) && is_finite(ray.direction) && largest(abs(ray.direction)) > 0.0
        && ray.t_min >= 0.0 && ray.t_max > ray.t_min;
}
