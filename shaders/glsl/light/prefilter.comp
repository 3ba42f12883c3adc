#version 460
// Fills the ambient layers (Karis 2013). Half the samples follow the lobe and half the map, so a sun leaves no speckle.
#include "lib/extensions.glsl"
#include "bsdf/ggx.glsl"
#include "lib/random.glsl"
#include "light/ambient.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

WRITABLE_ARRAY(Layers, vec4, 16);

struct PrefilterJob {
    Environment map;
    Layers layers;
};
layout(push_constant, scalar) uniform JobBlock { PrefilterJob job; };

const uint SAMPLE_PAIRS = 128u;
const vec3 UP = vec3(0.0, 0.0, 1.0);

void main() {
    uint texel = gl_GlobalInvocationID.x, layer = 0u;
    if (texel >= layer_start(DIFFUSE_LAYER + 1u)) return;
    while (texel >= layer_start(layer + 1u)) layer++;
    uvec2 size = layer_size(layer);
    uint within = texel - layer_start(layer);
    vec2 uv = vec2(float(within % size.x) + 0.5, within / size.x) / vec2(size.x, size.y - 1u);
    mat3 axes = basis_around(from_equirect(uv.x, cos(PI * uv.y), 0.0));
    bool is_diffuse = layer == DIFFUSE_LAYER;
    vec2 alpha = ggx_alpha(float(layer + 1u) / float(GLOSSY_LAYERS), 0.0);

    vec4 sum = vec4(0.0);
    for (uint i = 0u; i < 2u * SAMPLE_PAIRS; i++) {
        vec2 u = sobol_point(i / 2u, 1u);
        float ignored;
        vec3 local = i % 2u == 0u ? sample_environment(job.map, u, ignored) * axes
            : is_diffuse ? sample_cosine(u) : reflect(-UP, sample_ggx_vndf(UP, alpha, u));
        if (local.z <= 0.0) continue;
        float lobe_pdf = is_diffuse ? local.z / PI : ggx_reflection_pdf(UP, normalize(local + UP), alpha);
        float weight = lobe_pdf * (is_diffuse ? 1.0 : local.z) / (lobe_pdf + environment_pdf(job.map, axes * local));
        sum += weight * vec4(environment_radiance(job.map, axes * local), 1.0);
    }
    job.layers.at[texel] = sum / sum.w;
}
