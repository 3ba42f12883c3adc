// The deterministic part of a `realtime` path: from the camera, through mirrors and glass, to the G-buffer's surface.
#include "bsdf/delta_lobes.glsl"
#include "realtime/psr.glsl"

// The bounces are not `bool`s, because the emulated pipelines of NVIDIA's 580 driver lose those across a trace.
struct LineOfSight {
    uint signal;     // BASE or GLOSS: which side of the fork this path takes
    uint forked_at;  // the bounce at which the pixel forked, FORKED_BY_BLEND, or NONE
    uint ended_at;   // the bounce of the G-buffer's surface, or NONE
    uint has_gbuffer;  // whether its G-buffer has been written already, but for the albedo
    Psr psr;
};

const uint FORKED_BY_BLEND = NONE - 1u;
// Between facing mirrors, a path goes on at random from here, so that Russian roulette can end it.
const uint MAX_FOLLOWED_REFLECTIONS = 12u;

LineOfSight start_line_of_sight(uint signal) {
    return LineOfSight(signal, NONE, NONE, 0u, UNOBSTRUCTED);
}

bool has_forked(LineOfSight sight) {
    return sight.forked_at != NONE;
}

// Sends the path on along a delta lobe, unless this surface is the one to light. The pixel may fork here.
bool follows_delta_lobe(inout LineOfSight sight, inout Path path, Vertex vertex, Bsdf bsdf) {
    if (HAS_BLENDING && sight.has_gbuffer != 0u) return false;
    if (frame.bounces == UNLIMITED_BOUNCES && counted_bounces(path) >= MAX_FOLLOWED_REFLECTIONS) return false;
    BsdfSample reflection = delta_reflection(bsdf), transmission = delta_transmission(bsdf);
    float reflected = average(reflection.weight), transmitted = average(transmission.weight);
    bool is_rough = has_non_delta_lobes(bsdf);
    bool forks = !has_forked(sight) && reflected > 0.0 && (is_rough || transmitted > 0.0);
    if (forks) sight.forked_at = path.bounce;
    bool takes_reflection = forks && sight.signal == GLOSS;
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

void store_own_surface(LineOfSight sight, Vertex vertex, vec3 albedo) {
    if (HAS_BLENDING && sight.has_gbuffer != 0u) store_albedo(sight.signal, albedo);
    else store_surface(sight.signal, sight.psr, vertex, albedo, 1.0);
}

// For a line of sight that ends in the sky, or on a surface that reflects nothing.
void store_no_surface(LineOfSight sight, Vertex vertex) {
    store_own_surface(sight, vertex, vec3(0.0));
    if (!has_forked(sight)) store_surface(GLOSS, sight.psr, vertex, vec3(0.0), 1.0);
}

// Writes the G-buffer, and prepares `bsdf` for the first random bounce.
void end_line_of_sight(inout LineOfSight sight, Path path, Vertex vertex, inout Bsdf bsdf) {
    sight.ended_at = path.bounce;
    if (sight.forked_at == path.bounce) remove_delta_reflection(bsdf);
    vec3 diffuse = path.throughput * (bsdf.diffuse + bsdf.sheen_albedo + bsdf.translucency);
    vec3 glossy = path.throughput * (bsdf.specular_albedo + bsdf.coat_albedo + bsdf.glass * bsdf.tint);
    if (has_forked(sight)) {
        store_own_surface(sight, vertex, diffuse + glossy);
        return;
    }

    float roughness = vertex.surface.roughness;
    if (HAS_CLEARCOAT && bsdf.lobe_probabilities.w > 0.0) roughness = min(roughness, vertex.surface.clearcoat_roughness);
    store_surface(BASE, sight.psr, vertex, diffuse, 1.0);
    store_surface(GLOSS, sight.psr, vertex, glossy, roughness);
    if (HAS_SPECULAR && roughness < MAX_VIRTUAL_MOTION_ROUGHNESS) {
        sight.psr.curvature = max(sight.psr.curvature, curvature_at(vertex.isect, vertex.point));
        // A faint, sharp reflection needs more samples than its albedo would get it.
        set_lobe_probabilities(bsdf, sqrt(bsdf.lobe_probabilities));
    }
}
