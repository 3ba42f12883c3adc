// What particles do to shadow rays and to paths. With `puff_flags`, crowded smoke is met as a few Gaussians.
#include "air/fade.glsl"
#include "air/fog_volumes.glsl"
#include "air/haze.glsl"
#include "air/sprite_bvh.glsl"

float smoke_transmittance(Ray ray, uint puff_flags) {
    const float OPAQUE_DEPTH = 12.0;
    float depth = 0.0;
    SpriteHit hit;
    SpriteSearch search = start_sprite_search(SMOKE_BVH);
    while (depth < OPAQUE_DEPTH && next_sprite(search, ray, SPRITE_CASTS_SHADOWS, puff_flags, hit)) depth += hit.depth;
    return depth < OPAQUE_DEPTH ? exp(-depth) : 0.0;
}

// Lets each sprite scatter the ray before `event` does.
void sample_smoke(Ray ray, uint wanted_flags, uint puff_flags, uint seed, inout AirEvent event) {
    ray.t_max = min(ray.t_max, event.t);
    SpriteHit hit;
    for (SpriteSearch search = start_sprite_search(SMOKE_BVH); next_sprite(search, ray, wanted_flags, puff_flags, hit);) {
        float depth = -log(1.0 - to_unit_interval(hash(seed, hit.sprite)));
        if (depth >= hit.depth) continue;
        ray.t_max = mix(hit.span.x, hit.span.y, depth / hit.depth);
        event = AirEvent(ray.t_max, hit.color, 0.0, hit.depth / (hit.span.y - hit.span.x));
    }
}

vec3 glow_along(Ray ray, bool is_hazy) {
    vec3 radiance = vec3(0.0);
    SpriteHit hit;
    for (SpriteSearch search = start_sprite_search(GLOW_BVH); next_sprite(search, ray, SPRITE_GLOWS, 0u, hit);) {
        vec3 unused = vec3(0.0);
        if (is_hazy) cross_haze(ray, 0.0, hit.span.x, hit.color, unused);
        radiance += is_hazy ? faded(ray.origin + hit.span.x * ray.direction, hit.color, 0.0) : hit.color;
    }
    return radiance;
}
