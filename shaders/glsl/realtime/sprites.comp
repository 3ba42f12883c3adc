#version 460
// Lays the particles over what the direct pass has found, as far as each pixel's first surface. A tile of pixels walks
// their BVHs together, and shares the sprites that come near it.
#include "lib/extensions.glsl"
#include "air/composite.glsl"
#include "material/media.glsl"
#include "realtime/albedos.glsl"
#include "realtime/pass.glsl"

// A workgroup has PAGE_PARTICLES threads.
shared Sprite near_sprites[PAGE_PARTICLES];
shared uint near_mask[PAGE_PARTICLES / 32u];
// The bits of the floats that bound the tile's rays: their cone's width and spread, and their length.
shared uint bounds[3];

// Whether a ray within `cone` of this one may meet the capsule around the sprite.
bool comes_near(Sprite sprite, Ray ray, RayCone cone) {
    vec3 offset = sprite.center - ray.origin;
    float t = dot(offset, ray.direction), margin = cone.width + cone.spread * (length(offset) + sprite.reach);
    if (sprite.flags == 0u || t - sprite.reach > ray.t_max || t + sprite.reach + margin < 0.0) return false;
    float scale = sprite.reach / (sprite.radius + length(sprite.half_length));
    vec3 aside = offset - t * ray.direction;
    vec3 along = scale * (sprite.half_length - dot(sprite.half_length, ray.direction) * ray.direction);
    aside -= along * clamp(dot(aside, along) / max(dot(along, along), 1e-30), -1.0, 1.0);
    return length(aside) < scale * sprite.radius + margin;
}

// Each thread looks at one sprite of the run.
void share_sprites(SpriteRun run, Ray axis, RayCone cone) {
    uint thread = gl_LocalInvocationIndex, index = run.next + thread * run.stride;
    if (index >= run.end) return;
    Sprite sprite = frame.effects.particles.sprites.at[index];
    if (!comes_near(sprite, axis, cone)) return;
    if ((sprite.flags & SPRITE_IS_LIT) != 0u) {
        sprite.color *= unpack_light(light_of(frame.effects.particles.particles, sprite.particle, frame.newest_particle_light)).rgb;
    }
    near_sprites[thread] = sprite;
    atomicOr(near_mask[thread / 32u], 1u << thread % 32u);
}

// All threads call this. The tile's rays lie within `cone` of its `axis`.
SpriteLayer sprites_along(Ray ray, Ray axis, RayCone cone) {
    SpriteSums sums = NO_SPRITES;
    [[dont_unroll]] for (uint bvh = GLOW_BVH; bvh <= SMOKE_BVH; bvh++) {
        SpriteRun run;
        for (SpriteWalk walk = start_sprite_walk(bvh); next_run(walk, axis, cone, SPRITE_GLOWS | SPRITE_IS_LIT, PAGE_PARTICLES, 0u, run);) {
            if (gl_LocalInvocationIndex < near_mask.length()) near_mask[gl_LocalInvocationIndex] = 0u;
            barrier();
            share_sprites(run, axis, cone);
            barrier();
            [[dont_unroll]] for (uint word = 0u; word < near_mask.length(); word++) {
                for (uint left = near_mask[word]; left != 0u; left &= left - 1u, walk.steps++) {
                    SpriteHit hit;
                    if (hit_sprite(near_sprites[32u * word + findLSB(left)], 0u, float(run.stride), ray, hit)) add_sprite(sums, hit);
                }
            }
            barrier();
        }
    }
    return layer_of(sums);
}

void lay_over(ivec2 pixel, Ray ray, SpriteLayer layer) {
    uint index = index_in(frame.size, pixel);
    float passed = exp(-layer.depth), dither = dither_at(pixel, ~shared_job.frame_index);
    vec3 weight = vec3(1.0), fog = vec3(0.0);
    composite_fog(Ray(ray.origin, 0.0, ray.direction, clamp(layer.t, 0.0, ray.t_max)), innermost(camera_media()), weight, fog);

    // The pixel has the fog before the layer already, and that must not be dimmed.
    uvec2 emission = shared_job.emission.at[index];
    vec3 radiance = mix(fog, unpack_light(emission).rgb, passed) + weight * shown_radiance(layer, ray);
    // Particles have no motion vectors.
    uint flags = layer.glow != vec3(0.0) && shared_job.still_frames == 0u ? EMISSION_IS_REACTIVE : extra_bits(emission);
    if (is_finite(radiance)) shared_job.emission.at[index] = pack_light(min(radiance, 1e12), flags, dither);
    if (layer.depth == 0.0) return;

    Texels(shared_job.albedos).at[index] = dim_albedos(Texels(shared_job.albedos).at[index], passed, dither);
    if (HAS_UNLIT) shared_job.unlit.at[index] = pack_light(passed * unpack_light(shared_job.unlit.at[index]).rgb, 0u, NEAREST);
    if (IS_TRANSPARENT) shared_job.alpha.at[index] = pack_light(mix(vec4(1.0), unpack_light(shared_job.alpha.at[index]), vec4(vec3(passed), 1.0)));
}

void main() {
    ivec2 pixel = min(ivec2(gl_GlobalInvocationID.xy), ivec2(frame.size) - 1);
    Ray ray = camera_ray(vec2(pixel) + shared_job.jitter, vec2(0.0));
    ray = Ray(ray.origin, 0.0, ray.direction, shared_job.first_distances.at[index_in(frame.size, pixel)]);

    Ray axis = camera_ray((vec2(gl_WorkGroupID.xy) + 0.5) * vec2(gl_WorkGroupSize.xy), vec2(0.0));
    if (gl_LocalInvocationIndex < bounds.length()) bounds[gl_LocalInvocationIndex] = 0u;
    barrier();
    atomicMax(bounds[0], floatBitsToUint(distance(ray.origin, axis.origin)));
    atomicMax(bounds[1], floatBitsToUint(distance(ray.direction, axis.direction)));
    atomicMax(bounds[2], floatBitsToUint(max(ray.t_max, 0.0)));
    barrier();
    axis = Ray(axis.origin, 0.0, axis.direction, uintBitsToFloat(bounds[2]));

    SpriteLayer layer = sprites_along(ray, axis, RayCone(uintBitsToFloat(bounds[0]), uintBitsToFloat(bounds[1])));
    if (pixel == ivec2(gl_GlobalInvocationID.xy) && !is_empty(layer)) lay_over(pixel, ray, layer);
}
