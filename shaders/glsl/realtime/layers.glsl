// Blended layers in front of a pixel's surface, composited in order and without chance.
//
// The first path goes through them all, and lights what is behind. The second lights them as one surface with their mean
// colour, at a layer that is picked at random. So only their light is noisy, and that is denoised.
#include "realtime/line_of_sight.glsl"

// Behind layers that pass less than this, the next one counts as opaque.
const float MIN_LAYER_TRANSMITTANCE = 0.002;

// What the first path tells the second.
struct Layers {
    uint count;
    uint side;  // of the fork, that the layers get
    uint picked;
    float lit_weight;  // how much of the pixel the lit layers cover
    vec3 base_color;   // their sum, by those weights
};

const Layers NO_LAYERS = Layers(0u, SECOND_SIDE, 0u, 0.0, vec3(0.0));

// A path on its way through the layers. The sums are weighted by how much of the pixel each layer covers.
struct LayerWalk {
    uint passed;
    float transmittance;
    float pick;
    float distance;
    vec3 normal;
    vec3 motion;
};

LayerWalk start_layer_walk(Sampler rng) {
    rng.seed = hash(rng.seed);
    return LayerWalk(0u, 1.0, next_2d(rng).x, 0.0, vec3(0.0), vec3(0.0));
}

void add_layer(inout Layers layers, inout LayerWalk walk, Arrival arrival, float covered) {
    float weight = walk.transmittance * covered;
    walk.transmittance -= weight;
    walk.distance += weight * arrival.vertex.distance;
    walk.normal += weight * arrival.vertex.point.normal;
    walk.motion += weight * motion_at(arrival.vertex);
    if (arrival.scatters && weight > 0.0) {
        layers.lit_weight += weight;
        layers.base_color += weight * arrival.vertex.surface.base_color;
        // Reservoir sampling, which stretches one random number to serve each choice.
        float share = weight / layers.lit_weight;
        if (walk.pick < share) layers.picked = layers.count;
        walk.pick = min(walk.pick < share ? walk.pick / share : (walk.pick - share) / (1.0 - share), BELOW_ONE);
    }
    layers.count++;
}

// Several layers go into the G-buffer as their mean, which stays the same whichever is picked.
void store_mean_layer(Layers layers, LayerWalk walk, vec3 direction) {
    float covered = max(1.0 - walk.transmittance, 1e-6);
    float depth = walk.distance / covered * dot(direction, frame.camera.forward);
    vec3 normal = normalize_or(walk.normal, -direction);
    uint chain_id = layers.lit_weight > 0.0 ? extend_chain(SEEN_DIRECTLY, MEAN_OF_LAYERS) : NO_SIGNAL;
    store_geometry(layers.side, GBuffer(depth, normal, normal, 1.0, chain_id, true), walk.motion / covered);
}

// The ray starts over, so it crosses any fog again. Its cursor takes it past the layer.
void look_behind(inout Path path, inout LayerWalk walk) {
    walk.passed++;
    path.throughput = vec3(walk.transmittance);
    path.cone = camera_cone();
}

void fork_by_blend(inout LineOfSight sight, uint side) {
    sight.forked_at = FORKED_BY_BLEND;
    sight.side = side;
    if (side == SECOND_SIDE) sight.psr.chain_id = extend_chain(sight.psr.chain_id, THROUGH_A_BLEND);
}

// For the first path. Returns whether it has met a layer, and then leaves in `arrival` only the light that shows.
bool passes_layer(inout Layers layers, inout LayerWalk walk, inout LineOfSight sight, inout Path path, inout Arrival arrival) {
    bool is_last = walk.transmittance < MIN_LAYER_TRANSMITTANCE || walk.passed == MAX_LAYERS;
    float covered = arrival.vertex.distance < FAR_AWAY && !is_last ? coverage(arrival.vertex.isect, path.ray.direction) : 1.0;
    if (covered < 1.0) {
        arrival.radiance *= covered;
        arrival.unlit *= covered;
        add_layer(layers, walk, arrival, covered);
        look_behind(path, walk);
        return true;
    }
    if (layers.count == 0u) return false;

    // TAA follows the main side, which is also the sharper one, so that is the one which shows more.
    layers.side = walk.transmittance > 0.5 ? SECOND_SIDE : MAIN_SIDE;
    fork_by_blend(sight, layers.side == SECOND_SIDE ? MAIN_SIDE : SECOND_SIDE);
    if (layers.count > 1u) store_mean_layer(layers, walk, path.ray.direction);
    return false;
}

// For the second path. Returns whether the picked layer is still to come.
bool seeks_picked_layer(Layers layers, inout LayerWalk walk, inout LineOfSight sight, inout Path path, inout Arrival arrival) {
    arrival.radiance = arrival.unlit = vec3(0.0);
    if (walk.passed < layers.picked) {
        look_behind(path, walk);
        return true;
    }
    fork_by_blend(sight, layers.side);
    sight.has_gbuffer = uint(layers.count > 1u);
    path.throughput *= layers.lit_weight;
    arrival.scatters = arrival.scatters && layers.lit_weight > 0.0;
    if (arrival.scatters) arrival.vertex.surface.base_color = layers.base_color / layers.lit_weight;
    return false;
}
