// What the denoiser's passes share. Positions are relative to the camera, which keeps them precise far from the origin.
#include "lib/film.glsl"
#include "realtime/gbuffer.glsl"
#include "realtime/gradient.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct DenoiseJob {
    RealtimeJobs realtime;
    Signal signal;
    int step;  // between the filter's taps
    uint padding;
};
layout(push_constant, scalar) uniform JobBlock { DenoiseJob job; };

#define shared_job job.realtime.at[0]

const int TILE = int(ANTI_LAG_TILE);

bool is_inside(ivec2 texel, uvec2 size) {
    return all(lessThan(uvec2(texel), size));
}

bool has_gradients() {
    return job.signal.grid.signal == SIGNAL_DIFFUSE;
}

uvec2 tile_count(Grid grid) {
    return (grid.size + uint(TILE - 1)) / uint(TILE);
}

float squared_length(vec3 v) {
    return dot(v, v);
}

// The camera-relative position of this pixel's jittered sample.
vec3 sample_position(ivec2 pixel, float depth) {
    return position_at(frame.camera, (vec2(pixel) + shared_job.jitter) / vec2(frame.size), depth);
}

// The width of a pixel at this depth.
float footprint_at(float depth) {
    float width = 2.0 * frame.camera.half_extent.y / float(frame.size.y) * (frame.camera.is_orthographic != 0u ? 1.0 : depth);
    return max(width, DEPTH_PRECISION * depth);
}

// The offset from a surface point to its position in the last frame, relative to that frame's camera. `motion` and
// `depth` come from the G-buffer.
vec3 step_back(uvec2 motion, float depth) {
    return frame.camera.position - shared_job.previous_camera.position + depth * unpack_motion(motion);
}

// The motion vector, from a point's film position to its previous one. It excludes jitter, so a still image is never
// resampled.
vec2 film_motion(vec3 position, vec3 previous_position) {
    if (shared_job.still_frames != 0u) return vec2(0.0);
    vec2 motion = film_at(shared_job.previous_camera, previous_position) - film_at(frame.camera, position);
    return mix(motion, vec2(0.0), lessThan(abs(motion * vec2(frame.size)), vec2(2e-3)));
}

// The distance of a point from a surface's plane, in pixels. `span` runs from the surface to the point.
float plane_distance(GBuffer gbuffer, vec3 span) {
    if (gbuffer.chain_id == SEEN_DIRECTLY) return abs(dot(span, gbuffer.geometric_normal)) / footprint_at(gbuffer.depth);
    // Curved mirrors and glass bend planes, so only the depth can be compared.
    return 0.1 * abs(dot(span, frame.camera.forward)) / footprint_at(gbuffer.depth);
}

// The anti-lag results of the four nearest tiles, interpolated: the frames of history to keep, and the local
// brightness.
vec2 anti_lag_at(Pairs anti_lag, Grid grid, ivec2 texel) {
    vec2 place = (vec2(texel) + 0.5) / float(TILE) - 0.5, sum = vec2(0.0);
    uvec2 count = tile_count(grid);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 tile = ivec2(floor(place)) + ivec2(tap & 1, tap >> 1);
        vec2 weights = 1.0 - abs(vec2(tile) - place);
        sum += weights.x * weights.y * anti_lag.at[index_in(count, clamp(tile, ivec2(0), ivec2(count) - 1))];
    }
    return vec2(exp2(sum.x), sum.y);
}
