// What the denoiser's passes share. Positions are relative to the camera, which keeps them precise far from the origin.
#include "realtime/signals.glsl"
#include "lib/film.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct DenoiseJob {
    RealtimeJobs realtime;
    Signal signal;
    uint source;
    uint target;
    int stride;  // between the filter's taps
    uint colors;  // what TAA blends into `source`
};
layout(push_constant, scalar) uniform JobBlock { DenoiseJob job; };

const int TILE = int(ANTI_LAG_TILE);

bool is_inside(ivec2 pixel, uvec2 size) {
    return all(lessThan(uvec2(pixel), size));
}

uvec2 tile_count() {
    return (frame.size + uint(TILE - 1)) / uint(TILE);
}

float squared_length(vec3 v) {
    return dot(v, v);
}

// The camera-relative position of this pixel's jittered sample.
vec3 sample_position(ivec2 pixel, float depth) {
    return position_at(frame.camera, (vec2(pixel) + job.realtime.at[0].jitter) / vec2(frame.size), depth);
}

// The width of a pixel at this depth.
float footprint_at(float depth) {
    return 2.0 * frame.camera.half_extent.y / float(frame.size.y) * (frame.camera.is_orthographic != 0u ? 1.0 : depth);
}

// The offset from a surface point to its position in the last frame, relative to that frame's camera. `depth` comes
// from the G-buffer.
vec3 step_back(Signal signal, ivec2 pixel, float depth) {
    vec3 camera_step = frame.camera.position - job.realtime.at[0].previous_camera.position;
    return camera_step + depth * imageLoad(half_images[signal.motion], pixel).xyz;
}

// The motion vector, from a point's film position to its previous one. It excludes jitter, so a still image is never
// resampled.
vec2 film_motion(vec3 position, vec3 previous_position) {
    if (job.realtime.at[0].is_still != 0u) return vec2(0.0);
    vec2 motion = film_at(job.realtime.at[0].previous_camera, previous_position) - film_at(frame.camera, position);
    return mix(motion, vec2(0.0), lessThan(abs(motion * vec2(frame.size)), vec2(2e-3)));
}

// The distance of the second surface from the first one's plane, in pixels. `span` runs from the first to the second.
float plane_distance(GBuffer gbuffer, GBuffer other, vec3 span) {
    if (gbuffer.chain_id == SEEN_DIRECTLY) return abs(dot(span, gbuffer.geometric_normal)) / footprint_at(gbuffer.depth);
    // Curved mirrors and glass bend planes, so only the depth can be compared.
    return 0.1 * abs(dot(span, frame.camera.forward)) / footprint_at(gbuffer.depth);
}

vec3 albedo_of(Signal signal, ivec2 pixel) {
    return imageLoad(half_images[signal.albedo], pixel).rgb;
}

// This frame's light, demodulated (divided by the albedo) so that no filter blurs a texture.
vec3 noisy_light(ivec2 pixel) {
    return imageLoad(float_images[job.signal.light], pixel).rgb / albedo_of(job.signal, pixel);
}

// The anti-lag results of the four nearest tiles, interpolated: the frames of history to keep, and the local
// brightness.
vec2 anti_lag_at(Signal signal, ivec2 pixel) {
    vec2 place = (vec2(pixel) + 0.5) / float(TILE) - 0.5, sum = vec2(0.0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 tile = ivec2(floor(place)) + ivec2(tap & 1, tap >> 1);
        vec2 weights = 1.0 - abs(vec2(tile) - place);
        tile = clamp(tile, ivec2(0), ivec2(tile_count()) - 1);
        sum += weights.x * weights.y * imageLoad(float_images[signal.anti_lag], tile).xy;
    }
    return vec2(exp2(sum.x), sum.y);
}
