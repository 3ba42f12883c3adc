// All the sprites on a line of sight, as one layer. That needs no order: the smoke's colour is fitted as a line over
// distance, and read where the smoke shows most.
#include "air/sprite_bvh.glsl"

struct SpriteLayer {
    vec3 radiance;
    float depth;  // optical
    float t;
    vec3 glow;  // the part of the radiance that is emitted
};

struct SpriteSums {
    float origin;  // distances count from the first hit, which keeps their squares precise
    vec3 moments;  // of the smoke's optical depth over distance
    vec3 color;
    vec3 color_moment;
    vec3 glow;
    float glow_moment;
};

const SpriteSums NO_SPRITES = SpriteSums(-1.0, vec3(0.0), vec3(0.0), vec3(0.0), vec3(0.0), 0.0);

// The hit's colour is a radiance, for smoke too.
void add_sprite(inout SpriteSums sums, SpriteHit hit) {
    if (sums.origin < 0.0) sums.origin = hit.span.x;
    float t = 0.5 * (hit.span.x + hit.span.y) - sums.origin;
    if (hit.depth == 0.0) {
        sums.glow += hit.color;
        sums.glow_moment += average(hit.color) * t;
        return;
    }
    sums.moments += hit.depth * vec3(1.0, t, square(t) + square(hit.span.y - hit.span.x) / 12.0);
    sums.color += hit.depth * hit.color;
    sums.color_moment += hit.depth * hit.color * t;
}

SpriteLayer layer_of(SpriteSums sums) {
    float glow_t = sums.glow_moment / max(average(sums.glow), 1e-30), depth = sums.moments.x;
    if (depth < 1e-6) return SpriteLayer(sums.glow, 0.0, sums.origin + glow_t, sums.glow);

    float mean = sums.moments.y / depth, deviation = sqrt(max(sums.moments.z / depth - square(mean), 1e-12));
    // The mean distance of what shows lies this many deviations nearer: 0.28 τ in thin smoke, and about 1 in thick.
    float nearer = 0.3 * depth / (1.0 + 0.27 * depth);
    vec3 color = max(sums.color - (sums.color_moment - sums.color * mean) * (nearer / deviation), 0.0) * ((1.0 - exp(-depth)) / depth);
    vec3 glow = sums.glow * exp(-depth * smoothstep(-2.0, 2.0, (glow_t - mean) / deviation));
    float t = mix(mean - nearer * deviation, glow_t, average(glow) / max(average(glow + color), 1e-30));
    return SpriteLayer(color + glow, depth, sums.origin + t, glow);
}

bool is_empty(SpriteLayer layer) {
    return layer.depth == 0.0 && layer.radiance == vec3(0.0);
}

SpriteLayer composite_sprites(Ray ray) {
    SpriteSums sums = NO_SPRITES;
    [[dont_unroll]] for (uint bvh = GLOW_BVH; bvh <= SMOKE_BVH && ray.t_min < ray.t_max; bvh++) {
        SpriteHit hit;
        for (SpriteSearch search = start_sprite_search(bvh); next_sprite(search, ray, SPRITE_GLOWS | SPRITE_IS_LIT, 0u, hit);) {
            if (bvh == SMOKE_BVH) {
                uint particle = frame.effects.particles.sprites.at[hit.sprite].particle;
                vec4 light = unpack_light(light_of(frame.effects.particles.particles, particle, frame.settled_particle_light));
                // One that has just been born would be black.
                if (light.a == 0.0) continue;
                hit.color *= light.rgb;
            }
            add_sprite(sums, hit);
        }
    }
    return layer_of(sums);
}
