#version 460
// Multiplies the signals by their albedo again, and adds them to the emission. It also writes motion vectors for TAA.
#include "lib/extensions.glsl"
#include "realtime/pass.glsl"

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel, frame.size)) return;
    uint debug_view = job.realtime.at[0].debug_view;
    vec4 emission = imageLoad(float_images[job.source], pixel);
    vec3 color = emission.rgb;
    float max_frames = job.realtime.at[0].max_frames, staleness = 0.0, history_length = 0.0;
    [[unroll]] for (uint index = BASE; index <= GLOSS; index++) {
        Signal signal = job.realtime.at[0].signals[index];
        if (load_gbuffer(signal.gbuffer, pixel).chain_id == NO_SIGNAL) continue;
        vec3 light = imageLoad(float_images[signal.light], pixel).rgb;
        if (debug_view != DEBUG_NOISY) light *= albedo_of(signal, pixel);
        color += light;
        staleness += (average(light) + 1e-30) * log2(max_frames / anti_lag_at(signal, pixel).x);
        if (debug_view == DEBUG_HISTORY_LENGTH && history_length == 0.0) {
            history_length = imageLoad(scalar_images[signal.frames], pixel).x;
        }
    }
    // How much history TAA keeps: a geometric mean over the signals, weighted by their contribution to the pixel.
    float kept = max_frames * exp2(-staleness / (average(color) + 2e-30));

    Signal base = job.realtime.at[0].signals[BASE];
    float depth = load_gbuffer(base.gbuffer, pixel).depth;
    // With an orthographic camera, the sky is the same in every pixel.
    if (frame.camera.is_orthographic != 0u && depth > 0.5 * SKY_DEPTH) depth = 0.0;
    vec3 position = sample_position(pixel, depth);
    vec2 motion = film_motion(position, position + step_back(base, pixel, depth));
    imageStore(float_images[job.target], pixel, vec4(motion, depth > 0.0 ? depth : SKY_DEPTH, kept));

    if (debug_view == DEBUG_MOTION) color = vec3(-motion * vec2(imageSize(float_images[job.target])), 0.0);
    if (debug_view == DEBUG_HISTORY_LENGTH) color = vec3(history_length);
    if (debug_view == DEBUG_TRAVERSAL_COST) color = vec3(emission.a);
    imageStore(float_images[job.source], pixel, vec4(color, 0.0));
}
