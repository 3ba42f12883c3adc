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
const uint RAY_CROSSED_A_LAYER = 8u;     // an answer to RAY_SKIPS_LAYERS

// A ray has at least one kind, and sees the instances whose mask has any of them.
const uint RAY_OF_CAMERA = 0x10u;
const uint RAY_OF_SHADOW = 0x20u;
const uint RAY_OF_BOUNCE = 0x40u;
const uint RAY_OF_RASTER = 0x80u;  // for what the visibility buffer does not hold whole
const uint RAY_OF_GAME = 0x80u;    // the same bit, since no kernel both rasterizes and answers questions
const uint RAY_KINDS = 0xf0u;

// Which candidates count as hits.
struct Rules {
    uint flags;
    uint seed;
    float layers_after;  // nearer layers have been dealt with
};

// The low half of a mask is for pictures, and the high half for questions.
uint instance_mask(Rules rules) {
    return (rules.flags & RAY_KINDS) >> (ANSWERS_QUESTIONS ? 0 : 4);
}

// Tracing any other ray is undefined, and can stall a GPU.
bool is_traceable(Ray ray) {
    return is_finite(ray.origin) && is_finite(ray.direction) && largest(abs(ray.direction)) > 0.0
        && ray.t_min >= 0.0 && ray.t_max > ray.t_min;
}

// A ray that asks only whether anything but layers is in its way.
struct Shadow {
    Ray ray;
    Rules rules;  // with RAY_CROSSED_A_LAYER, once it has
    bool is_waiting;
    bool is_blocked;
};

const Shadow NO_SHADOW = Shadow(Ray(vec3(0.0), 0.0, vec3(0.0), 0.0), Rules(0u, 0u, 0.0), false, true);

Shadow shadow_along(Ray ray, Rules rules) {
    return Shadow(ray, Rules(rules.flags | RAY_SKIPS_LAYERS, rules.seed, 0.0), is_traceable(ray), false);
}

void answer(inout Shadow shadow, Hit blocker, Rules rules) {
    shadow.rules.flags = rules.flags;
    shadow.is_waiting = false;
    shadow.is_blocked = blocker.instance != NONE;
}
