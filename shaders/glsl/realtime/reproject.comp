#version 460
// Reprojects each texel's history into the scratch array, and sums for each tile how this frame differs from it, for
// anti-lag.
#include "lib/extensions.glsl"
#include "realtime/history.glsl"
#include "realtime/tile_stats.glsl"

const int GROUP = int(DENOISER_GROUP);
// In texels.
const float MAX_SEPARATION = 2.0;
const float MIN_COSINE = 0.94;

shared vec4 differences[GROUP * GROUP];
shared vec4 levels[GROUP * GROUP];

struct HistorySum {
    History history;
    GradientSum gradient;
    float weight;
};

// Whether a texel of the last frame showed the same surface.
bool matches(Grid grid, ivec2 texel, GBuffer gbuffer, vec3 previous_position) {
    if (!is_inside(texel, grid.size)) return false;
    GBuffer old = load_gbuffer(job.signal.previous_gbuffer, grid, texel);
    vec2 film = (vec2(pixel_of(grid, texel)) + shared_job.previous_jitter) / vec2(grid.pixels);
    vec3 span = position_at(shared_job.previous_camera, film, old.depth) - previous_position;
    float cosine = dot(old.geometric_normal, gbuffer.geometric_normal);
    return old.chain_id == gbuffer.chain_id && cosine >= MIN_COSINE && plane_distance(gbuffer, span) < MAX_SEPARATION * float(1u << grid.shift);
}

void add_tap(inout HistorySum sum, Grid grid, ivec2 texel, float weight, GBuffer gbuffer, vec3 previous_position) {
    if (weight <= 0.0 || !matches(grid, texel, gbuffer, previous_position)) return;
    uint index = index_in(grid.size, texel);
    History history = unpack_history(job.signal.previous_history.at[index]);
    sum.history.mean += weight * history.mean;
    sum.history.variance += weight * history.variance;
    sum.history.frames += weight * history.frames;
    sum.weight += weight;
    if (has_gradients()) add_gradient(sum.gradient, unpack_gradient(job.signal.previous_history.at[texel_count(grid) + index]), history.mean, weight);
}

History fetch(ivec2 texel, vec2 motion, GBuffer gbuffer, vec3 previous_position, out Gradient gradient) {
    Grid grid = shared_job.previous_grids[job.signal.grid.signal];
    vec2 size = vec2(grid.pixels) / float(1u << grid.shift);
    vec2 place = vec2(texel) + motion * size;
    if (grid.pixels != frame.size || grid.shift != job.signal.grid.shift) {
        place = ((vec2(texel) + 0.5) * float(1u << job.signal.grid.shift) / vec2(frame.size) + motion) * size - 0.5;
    }
    HistorySum sum = HistorySum(History(vec3(0.0), 0.0, 0.0), NO_GRADIENTS, 0.0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 near = ivec2(floor(place)) + ivec2(tap & 1, tap >> 1);
        vec2 weights = 1.0 - abs(vec2(near) - place);
        add_tap(sum, grid, near, weights.x * weights.y, gbuffer, previous_position);
    }
    // Along an edge, jitter moves a surface from one texel to the next.
    if (sum.weight < 0.01) {
        [[dont_unroll]] for (int tap = 0; tap < 9; tap++) {
            add_tap(sum, grid, ivec2(round(place)) + ivec2(tap % 3, tap / 3) - 1, 1.0, gbuffer, previous_position);
        }
    }
    gradient = mean_gradient(sum.gradient);
    float scale = 1.0 / max(sum.weight, 1e-30);
    return History(sum.history.mean * scale, sum.history.variance * scale, sum.history.frames * scale);
}

// The fraction of the distance to a reflection's virtual image that lies behind the surface, as the mean nearby.
float reach_around(ivec2 texel, float distance) {
    vec2 sum = vec2(0.0);
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 near = clamp(texel + ivec2(tap % 3, tap / 3) - 1, ivec2(0), ivec2(job.signal.grid.size) - 1);
        float behind = unpack_light(job.signal.light.at[index_in(job.signal.grid.size, near)]).a;
        sum += vec2(behind / (behind + distance), behind > 0.0);
    }
    return sum.x / max(sum.y, 1.0);
}

History reproject(ivec2 texel, GBuffer gbuffer, out Gradient gradient) {
    ivec2 pixel = pixel_of(job.signal.grid, texel);
    vec3 position = sample_position(pixel, gbuffer.depth);
    vec3 back = step_back(job.signal.motion.at[gbuffer_index(job.signal.grid, texel)], gbuffer.depth);
    // A glossy reflection moves with its virtual image, behind the surface.
    float reach = 0.0;
    if (has_own_gbuffer(job.signal.grid) && gbuffer.roughness < MAX_VIRTUAL_MOTION_ROUGHNESS && shared_job.still_frames == 0u) {
        reach = min(reach_around(texel, length(position)), 0.999) * (1.0 - smoothstep(0.5, 1.0, gbuffer.roughness / MAX_VIRTUAL_MOTION_ROUGHNESS));
    }
    vec3 image = sample_position(pixel, gbuffer.depth / (1.0 - reach));
    History history = fetch(texel, film_motion(image, image + back), gbuffer, position + back, gradient);

    // Any remaining change of view direction moves the lobe over the scene. History from more than a lobe's width ago
    // is stale.
    float turn = (1.0 - reach) * length(cross(back, normalize(position))) / length(position);
    history.frames = min(history.frames, 4.0 + 2.0 * square(gbuffer.roughness) / max(turn, 1e-6));
    return history;
}

void main() {
    Grid grid = job.signal.grid;
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    vec4 difference = vec4(0.0), level = vec4(0.0);
    if (is_inside(texel, grid.size)) {
        GBuffer gbuffer = load_gbuffer(job.signal.gbuffer, grid, texel);
        if (gbuffer.chain_id != NO_SIGNAL) {
            Gradient gradient;
            History history = reproject(texel, gbuffer, gradient);
            uint index = index_in(grid.size, texel);
            float dither = dither_at(texel, ~shared_job.frame_index);
            job.signal.scratch.at[index] = pack_history(history, dither);
            if (has_gradients()) job.signal.scratch.at[texel_count(grid) + index] = pack_gradient(gradient, dither);

            vec3 light = unpack_light(job.signal.light.at[index]).rgb;
            level.zw = vec2(length(mix(history.mean, light, 1.0 / (history.frames + 1.0))), 1.0);
            if (history.frames > 0.0) {
                difference = vec4(light - history.mean, squared_length(light - history.mean));
                level.xy = vec2(history.variance, 1.0);
            }
        }
    }
    differences[gl_LocalInvocationIndex] = difference;
    levels[gl_LocalInvocationIndex] = level;
    barrier();
    if (texel % TILE != ivec2(0) || !is_inside(texel, grid.size)) return;
    [[unroll]] for (int tap = 1; tap < TILE * TILE; tap++) {
        uint thread = gl_LocalInvocationIndex + uint(tap % TILE + GROUP * (tap / TILE));
        difference += differences[thread];
        level += levels[thread];
    }
    job.signal.tiles.at[index_in(tile_count(), texel / TILE)] = TileStats(difference, level);
}
