#version 460
// One level of the variance-guided à-trous filter of SVGF (Schied et al. 2017), from the scratch array to the light.
//
// The difference between two texels is measured against the sum of their variances, and any weight that it removes from
// a neighbour goes to the centre. The weights are thus symmetric, and rare bright samples are spread out instead of
// being lost.
#include "lib/extensions.glsl"
#include "realtime/pass.glsl"

// The difference, in standard deviations, at which a neighbour's weight has fallen to 1/e.
const float LIGHT_TOLERANCE = 3.0;
const float NORMAL_SHARPNESS = 14.0;
// Diffuse light gets its normal maps back from its gradient.
const float DIFFUSE_NORMAL_SHARPNESS = 6.0;
const float FACE_SHARPNESS = 3.0;
const float LOBE_SHARPNESS = 0.4;
// A step longer than this fraction of the image's height fades out, because it would blur even smooth lighting.
const float MAX_STEP = 0.045, STEP_FADE = 0.025;

// `step` is in pixels.
float edge_stopping_weight(GBuffer gbuffer, GBuffer other, vec3 span, float step) {
    // The narrower the lobe, the more its reflection changes with the normal.
    float alpha = has_own_gbuffer(job.signal.grid) ? square(gbuffer.roughness) : 1.0;
    float sharpness = has_gradients() ? DIFFUSE_NORMAL_SHARPNESS : NORMAL_SHARPNESS / max(alpha, 0.02);
    float gap = max(plane_distance(gbuffer, span), plane_distance(other, span));
    // The reflection also changes once the view direction turns by more than the lobe's width.
    float width = step / float(frame.size.y), turn = width / max(alpha, 1e-3);
    float distance = gap / (0.5 + 0.25 * step) + LOBE_SHARPNESS * turn + square(max(width - MAX_STEP, 0.0) / STEP_FADE)
        + sharpness * (1.0 - dot(gbuffer.normal, other.normal)) + FACE_SHARPNESS * (1.0 - dot(gbuffer.geometric_normal, other.geometric_normal));
    if (has_own_gbuffer(job.signal.grid)) distance += 4.0 * abs(min(gbuffer.roughness, MATTE_ROUGHNESS.y) - min(other.roughness, MATTE_ROUGHNESS.y));
    return exp(-max(distance, 0.0));
}

ivec2 tap_offset(int tap) {
    return ivec2(tap % 3, tap / 3) - 1;
}

// Alpha is the variance.
vec4 unpack_estimate(uvec2 bits) {
    vec4 light = unpack_light(bits);
    return vec4(light.rgb, square(light.a));
}

void main() {
    Grid grid = job.signal.grid;
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(texel, grid.size)) return;
    uint index = index_in(grid.size, texel);

    // Loading before testing lets all the loads overlap.
    uvec2 estimates[9];
    uint errors = 0u;
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        estimates[tap] = job.signal.scratch.at[index_in(grid.size, clamp(texel + job.step * tap_offset(tap), ivec2(0), ivec2(grid.size) - 1))];
        errors |= extra_bits(estimates[tap]);
    }
    GBuffer gbuffer;
    if (errors != 0u) gbuffer = load_gbuffer(job.signal.gbuffer, grid, texel);
    if (errors == 0u || gbuffer.chain_id == NO_SIGNAL) {
        job.signal.light.at[index] = estimates[4];
        if (has_gradients()) job.signal.light.at[texel_count(grid) + index] = job.signal.scratch.at[texel_count(grid) + index];
        return;
    }
    vec4 center = unpack_estimate(estimates[4]);
    vec3 position = sample_position(pixel_of(grid, texel), gbuffer.depth);

    // The steps of direct light grow faster, which needs a flatter kernel.
    float side_weight = grid.signal == SIGNAL_DIRECT ? 0.8 : 0.5;
    vec4 sum = vec4(0.0);
    GradientSum gradient = NO_GRADIENTS;
    float total = 1.0, taken = 0.0;
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        if (tap == 4) continue;
        ivec2 offset = tap_offset(tap), wanted = texel + job.step * offset;
        ivec2 near = clamp(wanted, ivec2(0), ivec2(grid.size) - 1);
        GBuffer other = load_gbuffer(job.signal.gbuffer, grid, near);
        vec4 light = unpack_estimate(estimates[tap]);
        vec3 span = sample_position(pixel_of(grid, near), other.depth) - position;
        float weight = edge_stopping_weight(gbuffer, other, span, float(job.step << grid.shift));
        weight = near == wanted && other.chain_id == gbuffer.chain_id ? weight * (offset.x * offset.y == 0 ? side_weight : square(side_weight)) : 0.0;
        total += weight;
        float tolerance = square(LIGHT_TOLERANCE) * (center.a + light.a) + 1e-36;
        weight *= exp(-squared_length(light.rgb - center.rgb) / tolerance);
        sum += vec4(vec3(weight), square(weight)) * light;
        taken += weight;
        if (has_gradients()) add_gradient(gradient, unpack_gradient(job.signal.scratch.at[texel_count(grid) + index_in(grid.size, near)]), light.rgb, weight);
    }
    sum += vec4(vec3(total - taken), square(total - taken)) * center;
    job.signal.light.at[index] = pack_light(vec4(sum.rgb, sqrt(sum.a)) / total);
    if (has_gradients()) {
        add_gradient(gradient, unpack_gradient(job.signal.scratch.at[texel_count(grid) + index]), center.rgb, total - taken);
        job.signal.light.at[texel_count(grid) + index] = pack_gradient(mean_gradient(gradient), NEAREST);
    }
}
