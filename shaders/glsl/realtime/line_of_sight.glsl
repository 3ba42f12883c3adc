// The deterministic part of a `realtime` path: from the camera, through mirrors and glass, to the G-buffer's surface.
#include "bsdf/delta_lobes.glsl"
#include "realtime/psr.glsl"

// The bounces are not `bool`s, because the emulated pipelines of NVIDIA's 580 driver lose those across a trace.
struct LineOfSight {
    uint signal;     // BASE or GLOSS: which side of the fork this path takes
    uint forked_at;  // the bounce at which the pixel forked, FORKED_BY_BLEND, or NONE
    uint ended_at;   // the bounce of the G-buffer's surface, or NONE
    Psr psr;
};

const uint FORKED_BY_BLEND = NONE - 1u;

LineOfSight start_line_of_sight(uint signal) {
    return LineOfSight(signal, NONE, NONE, UNOBSTRUCTED);
}

bool has_forked(LineOfSight sight) {
    return sight.forked_at != NONE;
}

// Forks the pixel at a blended surface. Returns whether this path takes what is behind, and then traces its ray again.
bool looks_behind_blend(inout LineOfSight sight, inout Path path, inout Arrival arrival) {
    float covered = arrival.vertex.distance < FAR_AWAY ? coverage(arrival.vertex.isect, path.ray.direction) : 1.0;
    if (covered >= 1.0) return false;
    sight.forked_at = FORKED_BY_BLEND;
    if (sight.signal == GLOSS) sight.psr.chain_id = extend_chain(sight.psr.chain_id, THROUGH_A_BLEND);

    // TAA follows the motion of BASE, so that takes the side which shows more.
    if ((sight.signal == BASE) != (covered < 0.5)) {
        path.throughput *= covered;
        arrival.radiance *= covered;
        arrival.unlit *= covered;
        return false;
    }
    // The ray starts over, so it crosses any fog again. Its cursor takes it past this surface.
    path.throughput = vec3(1.0 - covered);
    path.cone = camera_cone();
    return true;
}

// Sends the path on along a delta lobe, unless this surface is the one to light. The pixel may fork here.
bool follows_delta_lobe(inout LineOfSight sight, inout Path path, Vertex vertex, Bsdf bsdf) {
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

// For a line of sight that ends in the sky, or on a surface that reflects nothing.
void store_no_surface(LineOfSight sight, Vertex vertex) {
    store_surface(sight.signal, sight.psr, vertex, vec3(0.0), 1.0);
    if (!has_forked(sight)) store_surface(GLOSS, sight.psr, vertex, vec3(0.0), 1.0);
}

// Writes the G-buffer, and prepares `bsdf` for the first random bounce.
void end_line_of_sight(inout LineOfSight sight, Path path, Vertex vertex, inout Bsdf bsdf) {
    sight.ended_at = path.bounce;
    if (sight.forked_at == path.bounce) remove_delta_reflection(bsdf);
    vec3 diffuse = path.throughput * (bsdf.diffuse + bsdf.sheen_albedo + bsdf.translucency);
    vec3 glossy = path.throughput * (bsdf.specular_albedo + bsdf.coat_albedo + bsdf.glass * bsdf.tint);
    if (has_forked(sight)) {
        store_surface(sight.signal, sight.psr, vertex, diffuse + glossy, 1.0);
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
