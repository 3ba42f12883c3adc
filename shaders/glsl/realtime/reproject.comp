#version 460
// Reprojects each pixel's history, and sums for each tile how this frame differs from it, for anti-lag.
#include "lib/extensions.glsl"
#include "realtime/tile_stats.glsl"

const int GROUP = int(DENOISER_GROUP);
const float MAX_SEPARATION = 2.0;
const float MIN_COSINE = 0.94;

shared vec4 differences[GROUP * GROUP];
shared vec4 levels[GROUP * GROUP];

struct History {
    vec4 moments;
    float frames;
    float weight;
};

// Whether a texel of the last frame showed the same surface.
bool matches(ivec2 texel, GBuffer gbuffer, vec3 previous_position) {
    uvec2 size = job.realtime.at[0].previous_size;
    if (!is_inside(texel, size)) return false;
    GBuffer old = load_gbuffer(job.signal.previous_gbuffer, texel);
    vec2 film = (vec2(texel) + job.realtime.at[0].previous_jitter) / vec2(size);
    vec3 span = position_at(job.realtime.at[0].previous_camera, film, old.depth) - previous_position;
    float cosine = dot(old.geometric_normal, gbuffer.geometric_normal);
    return old.chain_id == gbuffer.chain_id && cosine >= MIN_COSINE && plane_distance(gbuffer, old, span) < MAX_SEPARATION;
}

void add_tap(inout History sum, ivec2 texel, float weight, GBuffer gbuffer, vec3 previous_position) {
    if (weight <= 0.0 || !matches(texel, gbuffer, previous_position)) return;
    sum.moments += weight * imageLoad(float_images[job.signal.history], texel);
    sum.frames += weight * imageLoad(scalar_images[job.signal.frames], texel).x;
    sum.weight += weight;
}

History fetch(ivec2 pixel, vec2 motion, GBuffer gbuffer, vec3 previous_position) {
    vec2 size = vec2(job.realtime.at[0].previous_size);
    vec2 place = (vec2(pixel) + 0.5) * (size / vec2(frame.size)) + motion * size - 0.5;
    History sum = History(vec4(0.0), 0.0, 0.0);
    [[unroll]] for (int tap = 0; tap < 4; tap++) {
        ivec2 texel = ivec2(floor(place)) + ivec2(tap & 1, tap >> 1);
        vec2 weights = 1.0 - abs(vec2(texel) - place);
        add_tap(sum, texel, weights.x * weights.y, gbuffer, previous_position);
    }
    // Along an edge, jitter moves a surface from one pixel to the next.
    if (sum.weight < 0.01) {
        [[dont_unroll]] for (int tap = 0; tap < 9; tap++) {
            add_tap(sum, ivec2(round(place)) + ivec2(tap % 3, tap / 3) - 1, 1.0, gbuffer, previous_position);
        }
    }
    return sum.weight > 0.0 ? History(sum.moments / sum.weight, sum.frames / sum.weight, 1.0) : sum;
}

// The mean `reflection_reach` nearby, since not every pixel sampled the specular lobe.
float reach_around(ivec2 pixel) {
    vec2 sum = vec2(0.0);
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 texel = clamp(pixel + ivec2(tap % 3, tap / 3) - 1, ivec2(0), ivec2(frame.size) - 1);
        float reach = imageLoad(float_images[job.signal.light], texel).a;
        sum += vec2(reach, reach > 0.0);
    }
    return sum.x / max(sum.y, 1.0);
}

History reproject(ivec2 pixel, GBuffer gbuffer) {
    vec3 position = sample_position(pixel, gbuffer.depth), back = step_back(job.signal, pixel, gbuffer.depth);
    // A glossy reflection moves with its virtual image, behind the surface.
    float reach = 0.0;
    if (gbuffer.roughness < MAX_VIRTUAL_MOTION_ROUGHNESS && job.realtime.at[0].is_still == 0u) {
        reach = min(reach_around(pixel), 0.999) * (1.0 - smoothstep(0.5, 1.0, gbuffer.roughness / MAX_VIRTUAL_MOTION_ROUGHNESS));
    }
    vec3 image = sample_position(pixel, gbuffer.depth / (1.0 - reach));
    History history = fetch(pixel, film_motion(image, image + back), gbuffer, position + back);

    // Any remaining change of view direction moves the lobe over the scene. History from more than a lobe's width ago
    // is stale.
    float turn = (1.0 - reach) * length(cross(back, normalize(position))) / length(position);
    history.frames = min(history.frames, 4.0 + 2.0 * square(gbuffer.roughness) / max(turn, 1e-6));
    return history;
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    vec4 difference = vec4(0.0), level = vec4(0.0);
    if (is_inside(pixel, frame.size)) {
        GBuffer gbuffer = load_gbuffer(job.signal.gbuffer, pixel);
        if (gbuffer.chain_id != NO_SIGNAL) {
            History history = reproject(pixel, gbuffer);
            imageStore(float_images[job.target], pixel, history.moments);
            imageStore(scalar_images[job.realtime.at[0].scratch_frames], pixel, vec4(history.frames));

            vec3 light = noisy_light(pixel), mean = history.moments.rgb;
            level.zw = vec2(length(mix(mean, light, 1.0 / (history.frames + 1.0))), 1.0);
            if (history.frames > 0.0) {
                difference = vec4(light - mean, squared_length(light - mean));
                level.xy = vec2(max(history.moments.a - squared_length(mean), 0.0), 1.0);
            }
        }
    }
    differences[gl_LocalInvocationIndex] = difference;
    levels[gl_LocalInvocationIndex] = level;
    barrier();
    if (pixel % TILE != ivec2(0) || !is_inside(pixel, frame.size)) return;
    [[unroll]] for (int tap = 1; tap < TILE * TILE; tap++) {
        uint thread = gl_LocalInvocationIndex + uint(tap % TILE + GROUP * (tap / TILE));
        difference += differences[thread];
        level += levels[thread];
    }
    store_stats(job.realtime.at[0].tiles, pixel / TILE, TileStats(difference, level));
}
