// Fog and particles along a line of sight, without chance, for the modes other than `path`.
#include "air/froxels.glsl"
#include "air/haze.glsl"
#include "air/sprites.glsl"

// Adds the radiance between two distances along `ray`, and attenuates `weight`. Returns whether particles glow there.
bool composite_air(Ray ray, float from, float to, uint medium, inout vec3 weight, inout vec3 radiance) {
    ray.t_min = from;
    ray.t_max = to;
    SpriteLayer layer = SpriteLayer(vec3(0.0), 0.0, 0.0, vec3(0.0));
    if (HAS_PARTICLES) layer = composite_sprites(ray);
    bool has_layer = HAS_PARTICLES && (layer.depth > 0.0 || layer.radiance != vec3(0.0));

    // The fog before the particles, and then the fog behind them.
    ray.t_max = from;
    [[dont_unroll]] for (uint part = has_layer ? 0u : 1u; part < 2u; part++) {
        ray.t_min = ray.t_max;
        ray.t_max = part == 0u ? clamp(layer.t, from, to) : to;
        if (HAS_FOG) cross_haze(ray, ray.t_min, ray.t_max, weight, radiance);
        if (HAS_FOG_VOLUMES && medium == NONE && ray.t_max > ray.t_min) cross_lit_fog(ray, weight, radiance);
        if (part == 1u) break;
        radiance += weight * layer.radiance;
        weight *= exp(-layer.depth);
    }
    return layer.glow != vec3(0.0);
}
