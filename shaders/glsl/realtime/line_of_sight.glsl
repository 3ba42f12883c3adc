// The deterministic part of a `realtime` path: from the camera, through mirrors and glass, to the G-buffer's surface.
#include "bsdf/delta_lobes.glsl"
#include "realtime/outputs.glsl"
#include "realtime/psr.glsl"

// The bounces are not `bool`s, because the emulated pipelines of NVIDIA's 580 driver lose those across a trace.
struct LineOfSight {
    uint side;       // of the fork, that this path takes
    uint forked_at;  // the bounce at which the pixel forked, FORKED_BY_BLEND, or NONE
    uint has_gbuffer;  // whether its G-buffer has been written already, but for the albedo
    Psr psr;
};

const uint FORKED_BY_BLEND = NONE - 1u;
// Between facing mirrors, a path goes on at random from here, so that Russian roulette can end it.
const uint MAX_FOLLOWED_REFLECTIONS = 12u;

LineOfSight start_line_of_sight(uint side) {
    return LineOfSight(side, NONE, 0u, UNOBSTRUCTED);
}

bool has_forked(LineOfSight sight) {
    return sight.forked_at != NONE;
}

// Sends the path on along a delta lobe, unless this surface is the one to light. The pixel may fork here.
bool follows_delta_lobe(inout LineOfSight sight, inout Path path, Vertex vertex, Bsdf bsdf) {
    if (HAS_BLENDING && sight.has_gbuffer != 0u) return false;
    if (path.bounce >= MAX_LAYERS) return false;
    if (frame.bounces == UNLIMITED_BOUNCES && counted_bounces(path) >= MAX_FOLLOWED_REFLECTIONS) return false;
    BsdfSample reflection = delta_reflection(bsdf), transmission = delta_transmission(bsdf);
    float reflected = average(reflection.weight), transmitted = average(transmission.weight);
    bool is_rough = has_non_delta_lobes(bsdf);
    bool forks = !has_forked(sight) && reflected > 0.0 && (is_rough || transmitted > 0.0);
    if (forks) sight.forked_at = path.bounce;
    bool takes_reflection = forks && sight.side == SECOND_SIDE;
    if (!takes_reflection && (is_rough || reflected + transmitted <= 0.0)) return false;

    BsdfSample next;
    if (forks ? takes_reflection : reflected > transmitted) next = reflection;
    else next = transmission;
    // After the fork, the stronger lobe stands in for both. What a thin pane reflects comes from elsewhere, and is dropped.
    if (!forks && !(next.is_transmitted && bsdf.is_thin)) next.weight = reflection.weight + transmission.weight;
    if (next.is_transmitted) {
        next.weight *= radiance_scale(bsdf);
        // This mode has few bounces, and a stack of panes must not use them up.
        path.free_bounces++;
    }
    note_delta_bounce(sight.psr, vertex, bsdf, next);
    scatter(path, vertex, bsdf, next);
    return true;
}

// How a surface's lobes are shared between the signals.
struct LobeSplit {
    vec3 albedo;        // of the side's own signal
    vec3 gloss_albedo;  // black if the pixel has forked
    float gloss_share;  // of the specular lobes
    float roughness;
};

// For a line of sight that ends in the sky, or on a surface that reflects nothing.
const LobeSplit NO_LOBES = LobeSplit(vec3(0.0), vec3(0.0), 0.0, 1.0);

// Prepares `bsdf` for the first random bounce.
LobeSplit split_lobes(LineOfSight sight, Path path, Vertex vertex, inout Bsdf bsdf) {
    if (sight.forked_at == path.bounce) remove_delta_reflection(bsdf);
    vec3 diffuse = path.throughput * (bsdf.diffuse + bsdf.sheen_albedo + bsdf.translucency);
    vec3 glossy = path.throughput * (bsdf.specular_albedo + bsdf.coat_albedo + bsdf.glass * bsdf.tint);
    if (!HAS_SPECULAR || has_forked(sight) || glossy == vec3(0.0)) return LobeSplit(usable_albedo(diffuse + glossy), vec3(0.0), 0.0, 1.0);

    float roughness = vertex.surface.roughness;
    if (HAS_CLEARCOAT && bsdf.lobe_probabilities.w > 0.0) roughness = min(roughness, vertex.surface.clearcoat_roughness);
    float share = HAS_GLASS && bsdf.glass > 0.0 ? 1.0 : 1.0 - smoothstep(MATTE_ROUGHNESS.x, MATTE_ROUGHNESS.y, roughness);
    // A faint, sharp reflection has a ray of its own, so MIS should count on it more than its albedo says.
    if (roughness < MATTE_ROUGHNESS.x) set_lobe_probabilities(bsdf, sqrt(bsdf.lobe_probabilities));
    return LobeSplit(usable_albedo(diffuse + (1.0 - share) * glossy), usable_albedo(share * glossy), share, roughness);
}

// Writes the G-buffer and the albedos of the side, and without a fork those of the gloss too.
void store_surface(LineOfSight sight, Vertex vertex, LobeSplit split) {
    vec3 motion;
    GBuffer gbuffer = virtual_surface(sight.psr, vertex, motion);
    gbuffer.roughness = split.roughness;
    gbuffer.has_diffuse = split.albedo != vec3(0.0);
    if (!gbuffer.has_diffuse && split.gloss_albedo == vec3(0.0)) gbuffer.chain_id = NO_SIGNAL;
    if (HAS_BLENDING && sight.has_gbuffer != 0u) gbuffer.chain_id = extend_chain(SEEN_DIRECTLY, MEAN_OF_LAYERS);
    else store_geometry(sight.side, gbuffer, motion);

    if (sight.side == MAIN_SIDE) store_main_albedo(split.albedo, has_forked(sight));
    else store_gloss_albedo(split.albedo, gbuffer.chain_id);
    if (has_forked(sight)) return;
    store_gloss_albedo(split.gloss_albedo, gbuffer.chain_id);
    if (split.gloss_albedo == vec3(0.0)) gbuffer.chain_id = NO_SIGNAL;
    store_geometry(SECOND_SIDE, gbuffer, motion);
}
