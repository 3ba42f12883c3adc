#version 460
// Temporal accumulation: blends this frame into the reprojected history, and estimates the remaining variance.
#include "lib/extensions.glsl"
#include "realtime/pass.glsl"

// A sample is clamped to a multiple of the surrounding light: about this much for each frame of history. That loses a
// little energy, but removes fireflies.
const float FIREFLY_CLAMP = 20.0;
// A short history has no reliable variance, so this fraction of its second moment is added, and fades as it grows.
const float ASSUMED_VARIANCE = 0.5;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (!is_inside(pixel, frame.size) || load_gbuffer(job.signal.gbuffer, pixel).chain_id == NO_SIGNAL) return;
    vec4 moments = imageLoad(float_images[job.target], pixel);
    vec2 anti_lag = anti_lag_at(job.signal, pixel);
    float frames = min(imageLoad(scalar_images[job.realtime.at[0].scratch_frames], pixel).x, anti_lag.x) + 1.0;

    vec3 light = noisy_light(pixel);
    float brightest = FIREFLY_CLAMP * (frames + 4.0) * max(anti_lag.y, length(moments.rgb));
    light *= min(brightest / max(length(light), 1e-30), 1.0);
    moments = mix(moments, vec4(light, squared_length(light)), 1.0 / frames);
    imageStore(float_images[job.signal.history], pixel, moments);
    imageStore(scalar_images[job.signal.frames], pixel, vec4(frames));

    float variance = max(moments.a - squared_length(moments.rgb), 0.0) + ASSUMED_VARIANCE * moments.a / frames;
    imageStore(float_images[job.target], pixel, vec4(moments.rgb, variance / frames));
}
