// The prefiltered environment: five layers of increasing roughness, and a last one for diffuse surfaces.
#include "light/environment.glsl"

const uint GLOSSY_LAYERS = 5u;
const uint DIFFUSE_LAYER = GLOSSY_LAYERS;

uvec2 layer_size(uint layer) {
    return uvec2(128u, 64u) >> min(layer, 2u);
}

uint layer_start(uint layer) {
    return layer == 0u ? 0u : layer == 1u ? 8192u : 10240u + 512u * (layer - 2u);
}

// The first and last rows lie exactly on the poles, because floors and ceilings face that way.
vec3 read_layer(uint layer, vec3 direction) {
    Environment map = frame.environment;
    vec2 uv = to_equirect(direction, map.turns);
    float half_row = 0.5 / float(layer_size(layer).y);
    uv.y = mix(half_row, 1.0 - half_row, uv.y);
    return map.scale * read_equirect(map.ambient, layer_start(layer), layer_size(layer), uv);
}

// The mean radiance that a Lambertian surface receives, without occlusion.
vec3 diffuse_ambient(vec3 normal) {
    if (is_constant(frame.environment)) return environment_radiance(frame.environment, normal);
    return read_layer(DIFFUSE_LAYER, normal);
}

vec3 glossy_ambient(vec3 mirrored, float roughness) {
    float steps = roughness * float(GLOSSY_LAYERS);
    if (is_constant(frame.environment)) return environment_radiance(frame.environment, mirrored);
    uint upper = min(uint(steps), GLOSSY_LAYERS - 1u);
    vec3 sharper = upper == 0u ? environment_radiance(frame.environment, mirrored) : read_layer(upper - 1u, mirrored);
    return mix(sharper, read_layer(upper, mirrored), steps - float(upper));
}
