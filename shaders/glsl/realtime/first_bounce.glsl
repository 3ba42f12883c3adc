// Draws the rays of the bounce passes, at the G-buffer's surface.
#include "realtime/bounce_ray.glsl"
#include "realtime/gradient.glsl"
#include "realtime/line_of_sight.glsl"

// Samples a part of the BSDF: `shares` of its diffuse lobes and of its specular ones. With a `guide_slot`, some
// directions come from the guide. The pdf stays that of the whole BSDF, as the MIS weights of NEE assume.
BsdfSample sample_part(Bsdf bsdf, vec2 shares, uint guide_slot, inout Sampler rng) {
    float specular_probability = 1.0 - bsdf.lobe_probabilities.x;
    vec2 masses = shares * vec2(bsdf.lobe_probabilities.x, specular_probability);
    float mass = max(masses.x + masses.y, 1e-20), pick = mass * next_2d(rng).x;
    float guided = guide_slot != NONE ? job.guide.slots.at[guide_slot].probability * masses.x / mass : 0.0;
    vec2 u = next_2d(rng);

    BsdfSample next;
    if (u.x < guided) {
        next = BsdfSample(sample_guide(job.guide, guide_slot, vec2(u.x / guided, u.y)), vec3(0.0), 0.0, LOBE_DIFFUSE, false, 1.0);
    } else {
        pick = pick < masses.y ? pick / shares.y : specular_probability + (pick - masses.y) / max(shares.x, 1e-20);
        next = sample_lobe(bsdf, min(pick, BELOW_ONE), vec2(min((u.x - guided) / (1.0 - guided), BELOW_ONE), u.y));
    }
    float density_scale = (1.0 - guided) / mass;
    if (next.lobe == LOBE_DELTA || next.direction == vec3(0.0)) {
        next.weight /= density_scale;
        return next;
    }
    BsdfEval diffuse = evaluate_diffuse(bsdf, next.direction, false), specular = evaluate_specular(bsdf, next.direction);
    float pdf = density_scale * dot(shares, vec2(diffuse.pdf, specular.pdf));
    if (guided > 0.0) pdf += guided * guide_pdf(job.guide, guide_slot, next.direction);
    next.weight = pdf > 1e-20 ? (shares.x * diffuse.value + shares.y * specular.value) / pdf : vec3(0.0);
    next.pdf = diffuse.pdf + specular.pdf;
    return next;
}

void store_gradient(Gradient gradient) {
    job.signals[SIGNAL_DIFFUSE].light.at[texel_count(job.signals[SIGNAL_DIFFUSE].grid) + coarse_index()] = pack_gradient(gradient, NEAREST);
}

// For the pixel that supplies its texel.
void start_bounces(LineOfSight sight, Path path, Vertex vertex, Bsdf bsdf, LobeSplit split) {
    Sampler rng = start_frame_sampler(uvec2(coarse_texel()), launch.sample_index, hash(frame.seed, sight.side));
    [[dont_unroll]] for (uint signal = SIGNAL_DIFFUSE; signal <= SIGNAL_GLOSS; signal++) {
        bool is_own = (signal == SIGNAL_DIFFUSE) == (sight.side == MAIN_SIDE);
        vec3 albedo = is_own ? split.albedo : split.gloss_albedo;
        if (albedo == vec3(0.0)) continue;

        bool is_guided = signal == SIGNAL_DIFFUSE && !(HAS_GLASS && bsdf.glass > 0.0);
        uint guide_slot = is_guided ? find_guide_slot(job.guide, region_at(vertex.point.position, vertex.point.normal)) : NONE;
        BsdfSample next = sample_part(bsdf, is_own ? vec2(1.0, 1.0 - split.gloss_share) : vec2(0.0, split.gloss_share), guide_slot, rng);
        // The other side has the mirror reflection.
        if (sight.forked_at == path.bounce && next.lobe == LOBE_DELTA && !next.is_transmitted) next.weight = vec3(0.0);
        if (signal == SIGNAL_DIFFUSE) store_gradient(gradient_towards(next.direction, bsdf.normal));
        if (next.weight == vec3(0.0)) continue;

        Path scattered = path;
        scatter(scattered, vertex, bsdf, next);
        scattered.throughput = demodulated(scattered.throughput, albedo);
        store_ray(ray_index(signal, coarse_index()), scattered, next.spread, guide_slot);
    }
}
