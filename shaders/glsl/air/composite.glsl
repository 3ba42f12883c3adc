// Fog and particles along a line of sight, without chance, for the modes other than `path`.
#include "air/fade.glsl"
#include "air/froxels.glsl"
#include "air/haze.glsl"
#include "air/sprite_layer.glsl"

// Adds the radiance of both kinds of fog along `ray`, and attenuates `weight`.
void composite_fog(Ray ray, uint medium, inout vec3 weight, inout vec3 radiance) {
    if (HAS_FOG) cross_haze(ray, ray.t_min, ray.t_max, weight, radiance);
    if (HAS_FOG_VOLUMES && medium == NONE && ray.t_max > ray.t_min) cross_lit_fog(ray, weight, radiance);
}

vec3 shown_radiance(SpriteLayer layer, Ray ray) {
    return HAS_FOG ? faded(ray.origin + layer.t * ray.direction, layer.radiance, 1.0 - exp(-layer.depth)) : layer.radiance;
}

// Both kinds of fog between two distances, with the particles beyond `sprites_from`. Returns whether any of those glow.
bool composite_air(Ray ray, float from, float to, float sprites_from, uint medium, inout vec3 weight, inout vec3 radiance) {
    SpriteLayer layer = layer_of(NO_SPRITES);
    if (HAS_PARTICLES) layer = composite_sprites(Ray(ray.origin, sprites_from, ray.direction, to));

    // The fog before the particles, and then the fog behind them.
    ray.t_max = from;
    [[dont_unroll]] for (uint part = HAS_PARTICLES && !is_empty(layer) ? 0u : 1u; part < 2u; part++) {
        ray.t_min = ray.t_max;
        ray.t_max = part == 0u ? clamp(layer.t, from, to) : to;
        composite_fog(ray, medium, weight, radiance);
        if (part == 1u) break;
        radiance += weight * shown_radiance(layer, ray);
        weight *= exp(-layer.depth);
    }
    return layer.glow != vec3(0.0);
}
