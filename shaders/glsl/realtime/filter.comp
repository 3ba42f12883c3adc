#version 460
// One level of the variance-guided à-trous filter of SVGF (Schied et al. 2017).
//
// The difference between two pixels is measured against the sum of their variances, and any weight that it removes from
// a neighbour goes to the centre. The weights are thus symmetric, and rare bright samples are spread out instead of
// being lost.
#include "lib/extensions.glsl"
#include "realtime/pass.glsl"

// The difference, in standard deviations, at which a neighbour's weight has fallen to 1/e.
const float LIGHT_TOLERANCE = 3.0;
const float NORMAL_SHARPNESS = 14.0;
const float LOBE_SHARPNESS = 0.4;
// A stride longer than this fraction of the image's height fades out, because it would blur even smooth lighting.
const float MAX_STRIDE = 0.045, STRIDE_FADE = 0.025;

float edge_stopping_weight(GBuffer gbuffer, GBuffer other, vec3 span) {
    // The narrower the lobe, the more its reflection changes with the normal.
    float sharpness = NORMAL_SHARPNESS / max(square(gbuffer.roughness), 0.02);
    float gap = max(plane_distance(gbuffer, other, span), plane_distance(other, gbuffer, span));
    // The reflection also changes once the view direction turns by more than the lobe's width.
    float width = float(job.stride) / float(frame.size.y), turn = width / max(square(gbuffer.roughness), 1e-3);
    float distance = gap / (0.5 + 0.25 * float(job.stride)) + LOBE_SHARPNESS * turn
        + square(max(width - MAX_STRIDE, 0.0) / STRIDE_FADE)
        + sharpness * (1.0 - dot(gbuffer.normal, other.normal)) + 6.0 * abs(gbuffer.roughness - other.roughness)
        + (1.0 - dot(gbuffer.geometric_normal, other.geometric_normal));
    return exp(-max(distance, 0.0));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel, frame.size)) return;
    GBuffer gbuffer = load_gbuffer(job.signal.gbuffer, pixel);
    if (gbuffer.chain_id == NO_SIGNAL) return;
    vec4 center = imageLoad(float_images[job.source], pixel);
    vec3 position = sample_position(pixel, gbuffer.depth);

    vec4 sum = vec4(0.0);
    float total = 1.0, taken = 0.0;
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        if (tap == 4) continue;
        ivec2 offset = ivec2(tap % 3, tap / 3) - 1, wanted = pixel + job.stride * offset;
        // Loading before testing lets all the loads overlap.
        ivec2 texel = clamp(wanted, ivec2(0), ivec2(frame.size) - 1);
        GBuffer other = load_gbuffer(job.signal.gbuffer, texel);
        vec4 light = imageLoad(float_images[job.source], texel);
        bool is_usable = texel == wanted && other.chain_id == gbuffer.chain_id;
        light = is_usable ? light : center;
        float weight = edge_stopping_weight(gbuffer, other, sample_position(texel, other.depth) - position);
        weight = is_usable ? weight * (offset.x * offset.y == 0 ? 0.5 : 0.25) : 0.0;
        total += weight;
        float tolerance = square(LIGHT_TOLERANCE) * (center.a + light.a) + 1e-36;
        weight *= exp(-squared_length(light.rgb - center.rgb) / tolerance);
        sum += vec4(vec3(weight), square(weight)) * light;
        taken += weight;
    }
    sum += vec4(vec3(total - taken), square(total - taken)) * center;
    imageStore(float_images[job.target], pixel, sum / vec4(vec3(total), square(total)));
}
