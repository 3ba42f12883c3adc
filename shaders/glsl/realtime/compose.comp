#version 460
// Multiplies the signals by their albedo again, and adds them to the emission. It also turns the motion into what TAA
// reads: a motion vector in pixels, and a depth.
#include "lib/extensions.glsl"
#include "realtime/albedos.glsl"
#include "realtime/history.glsl"
#include "realtime/upsample.glsl"

// A pixel so far.
struct Composed {
    vec3 color;
    float staleness;  // the sum of each signal's brightness times the halvings of its history by anti-lag
};

ivec2 texel_of(uint signal, ivec2 pixel) {
    return pixel >> shared_job.signals[signal].grid.shift;
}

uint texel_index(uint signal, ivec2 pixel) {
    return index_in(shared_job.signals[signal].grid.size, texel_of(signal, pixel));
}

void add_signal(inout Composed composed, uint signal, Wanted wanted, vec3 albedo) {
    vec2 anti_lag = vec2(shared_job.max_frames, 0.0);
    if (shared_job.debug_view == DEBUG_NONE) {
        Signal arrays = shared_job.signals[signal];
        anti_lag = anti_lag_at(arrays.anti_lag, arrays.grid, texel_of(signal, wanted.pixel));
    }
    vec3 light = signal == SIGNAL_DIRECT
        ? unpack_light(shared_job.signals[signal].light.at[texel_index(signal, wanted.pixel)]).rgb
        : upsample(signal, wanted, vec3(anti_lag.y * inversesqrt(3.0)));
    composed.color += light * albedo;
    composed.staleness += (average(light * albedo) + 1e-30) * log2(shared_job.max_frames / anti_lag.x);
}

// Alpha is how much history TAA keeps: a geometric mean over the signals, weighted by their part in the pixel. It is 0
// only for a reactive pixel.
uvec2 pack_composed(Composed composed, bool is_reactive) {
    float kept_frames = shared_job.max_frames * exp2(-composed.staleness / (average(composed.color) + 3e-30));
    return pack_light(vec4(composed.color, is_reactive ? 0.0 : kept_frames));
}

// The number that a debug view shows.
float debug_value(ivec2 pixel, float direct_steps, Albedos albedos) {
    if (shared_job.debug_view == DEBUG_TRAVERSAL_COST) {
        float steps = unpack_light(shared_job.signals[SIGNAL_DIFFUSE].light.at[texel_index(SIGNAL_DIFFUSE, pixel)]).r
            + unpack_light(shared_job.signals[SIGNAL_GLOSS].light.at[texel_index(SIGNAL_GLOSS, pixel)]).r;
        return direct_steps + steps / float(1u << 2u * shared_job.signals[SIGNAL_DIFFUSE].grid.shift);
    }
    uint signal = albedos.main != vec3(0.0) ? SIGNAL_DIFFUSE : SIGNAL_GLOSS;
    if (gbuffer_of(signal, texel_of(signal, pixel)).chain_id == NO_SIGNAL) return 0.0;
    return unpack_history(shared_job.signals[signal].history.at[texel_index(signal, pixel)]).frames;
}

void store_motion(ivec2 pixel, float depth) {
    uint index = index_in(frame.size, pixel);
    // With an orthographic camera, the sky is the same in every pixel.
    if (frame.camera.is_orthographic != 0u && depth > 0.5 * SKY_DEPTH) depth = 0.0;
    vec3 position = sample_position(pixel, depth);
    vec2 motion = film_motion(position, position + step_back(job.signal.motion.at[index], depth)) * vec2(frame.size);
    job.signal.motion.at[index] = uvec2(packHalf2x16(motion), floatBitsToUint(depth > 0.0 ? depth : SKY_DEPTH));
}

// `job.signal` is SIGNAL_DIRECT.
void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel, frame.size)) return;
    uint index = index_in(frame.size, pixel);
    GBuffer gbuffer = unpack_gbuffer(job.signal.gbuffer.at[index], SIGNAL_DIRECT);
    Albedos albedos = unpack_albedos(Texels(shared_job.albedos).at[index]);
    uvec2 emission = shared_job.emission.at[index];
    Composed composed = Composed(unpack_light(emission).rgb, 0.0);
    store_motion(pixel, gbuffer.depth);
    if (shared_job.debug_view == DEBUG_HISTORY_LENGTH || shared_job.debug_view == DEBUG_TRAVERSAL_COST) {
        shared_job.emission.at[index] = pack_light(vec4(debug_value(pixel, composed.color.r, albedos)));
        return;
    }

    Wanted wanted = Wanted(pixel, gbuffer, sample_position(pixel, gbuffer.depth), true);
    if (gbuffer.chain_id != NO_SIGNAL) {
        add_signal(composed, SIGNAL_DIRECT, wanted, albedos.main + (albedos.has_forked ? vec3(0.0) : albedos.gloss));
        if (gbuffer.has_diffuse) add_signal(composed, SIGNAL_DIFFUSE, wanted, albedos.main);
    }
    wanted.gbuffer.chain_id = albedos.gloss_chain_id;
    wanted.has_geometry = !albedos.has_forked;
    if (albedos.gloss_chain_id != NO_SIGNAL) add_signal(composed, SIGNAL_GLOSS, wanted, albedos.gloss);
    shared_job.emission.at[index] = pack_composed(composed, extra_bits(emission) == EMISSION_IS_REACTIVE);

    if (uvec2(shared_job.unlit) == uvec2(0u)) return;
    composed = Composed(unpack_light(shared_job.unlit.at[index]).rgb, 0.0);
    if (albedos.gloss_chain_id != NO_SIGNAL) add_signal(composed, SIGNAL_UNLIT, wanted, albedos.gloss);
    shared_job.unlit.at[index] = pack_composed(composed, false);
}
