// What lies between surfaces: lit fog and particles. Neither is inside a solid, such as glass or water.
#include "air/fog_volumes.glsl"
#include "air/sprites.glsl"

const uint ANY_PUFF = NODE_IS_PUFF | NODE_IS_COARSE_PUFF;

// For a shadow ray.
float air_transmittance(Ray ray, RayOptions options) {
    float passed = 1.0;
    bool is_unbiased = !IS_DENOISED && (options.flags & RAY_STOCHASTIC_ALPHA) != 0u;
    if (HAS_FOG_VOLUMES) passed = fog_transmittance(ray, is_unbiased, options.seed);
    if (HAS_PARTICLES && passed > 0.0) passed *= smoke_transmittance(ray, IS_INDIRECT ? ANY_PUFF : is_unbiased ? 0u : NODE_IS_PUFF);
    return passed;
}

// Finds where a path's ray is scattered. One that competes with a shadow ray meets only what that meets.
AirEvent sample_air(Ray ray, bool competes, bool is_diffuse, inout Sampler rng) {
    AirEvent event = NO_AIR_EVENT;
    if (HAS_FOG_VOLUMES) {
        float u = next_2d(rng).x;
        event = sample_fog(ray, u, next_bits(rng));
    }
    uint puff_flags = IS_INDIRECT && is_diffuse ? ANY_PUFF : IS_DENOISED ? NODE_IS_PUFF : 0u;
    if (HAS_PARTICLES) sample_smoke(ray, competes ? SPRITE_CASTS_SHADOWS : SPRITE_IS_LIT, puff_flags, next_bits(rng), event);
    return event;
}
