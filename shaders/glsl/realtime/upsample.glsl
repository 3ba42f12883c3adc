// Brings a coarse signal to a pixel, from the texels around it that lie on its surface (after Kopf et al. 2007).
#include "realtime/pass.glsl"

// What a pixel knows of the surface that it wants light for.
struct Wanted {
    ivec2 pixel;
    GBuffer gbuffer;
    vec3 position;
    bool has_geometry;  // otherwise only the chain is known
};

struct Upsampled {
    vec4 light;  // with the sum of weights in alpha
    GradientSum gradient;
};

GBuffer gbuffer_of(uint signal, ivec2 texel) {
    return unpack_gbuffer(shared_job.signals[signal].gbuffer.at[gbuffer_index(shared_job.signals[signal].grid, texel)], signal);
}

void add_texel(inout Upsampled sum, uint signal, ivec2 texel, float weight, Wanted wanted) {
    Grid grid = shared_job.signals[signal].grid;
    texel = clamp(texel, ivec2(0), ivec2(grid.size) - 1);
    GBuffer other = gbuffer_of(signal, texel);
    if (other.chain_id != wanted.gbuffer.chain_id) return;
    if (wanted.has_geometry) {
        vec3 span = sample_position(pixel_of(grid, texel), other.depth) - wanted.position;
        float bend = 1.0 - dot(wanted.gbuffer.normal, other.normal);
        float distance = plane_distance(wanted.gbuffer, span) / float(1u << grid.shift)
            + 4.0 * (1.0 - dot(wanted.gbuffer.geometric_normal, other.geometric_normal)) + (signal == SIGNAL_DIFFUSE ? 2.0 : 30.0) * bend;
        // It falls off slowly in the end, so that the least bad texel wins where none fits.
        weight /= square(square(1.0 + 0.5 * min(distance, 1e3)));
    }
    uint index = index_in(grid.size, texel);
    vec3 light = unpack_light(shared_job.signals[signal].light.at[index]).rgb;
    sum.light += weight * vec4(light, 1.0);
    if (signal == SIGNAL_DIFFUSE) add_gradient(sum.gradient, unpack_gradient(shared_job.signals[signal].light.at[texel_count(grid) + index]), light, weight);
}

// `fallback` is for a speck that no texel near it has met.
vec3 upsample(uint signal, Wanted wanted, vec3 fallback) {
    vec2 place = (vec2(wanted.pixel) + 0.5) / float(1u << shared_job.signals[signal].grid.shift) - 0.5;
    ivec2 corner = ivec2(floor(place));
    Upsampled sum = Upsampled(vec4(0.0), NO_GRADIENTS);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 texel = corner + ivec2(tap & 1, tap >> 1);
        vec2 weights = 1.0 - abs(vec2(texel) - place);
        add_texel(sum, signal, texel, weights.x * weights.y, wanted);
    }
    if (sum.light.a < 0.03) {
        [[dont_unroll]] for (int tap = 0; tap < 16; tap++) add_texel(sum, signal, corner + ivec2(tap & 3, tap >> 2) - 1, 0.1, wanted);
    }
    if (sum.light.a == 0.0) return fallback;
    float factor = signal == SIGNAL_DIFFUSE ? tilted(mean_gradient(sum.gradient), wanted.gbuffer.normal) : 1.0;
    return sum.light.rgb / sum.light.a * factor;
}
