#version 460
// The noisy input of the `realtime` mode: the path of `path`, with its light sorted into the denoiser's signals.
//
// Mirrors and smooth glass are followed without probability, up to the first rough surface. The first surface that both
// mirrors and does something else forks the pixel: its reflection gets a second path, and the GLOSS signal to itself.
// A blended surface forks it too, into itself and what is behind.
#include "lib/extensions.glsl"
#include "lib/launch.glsl"
#include "realtime/cost.glsl"
#include "bsdf/delta_lobes.glsl"
#include "realtime/psr.glsl"

// After its first bounce, a path plays Russian roulette once it carries less than this.
const float MIN_THROUGHPUT = 0.08;

// The share of `scattering`, the BSDF's value for `direction`, that is not diffuse.
vec3 specular_fraction(Bsdf bsdf, vec3 direction, vec3 scattering) {
    BsdfEval diffuse = BsdfEval(vec3(0.0), 0.0);
    if (dot(direction, bsdf.geometric_normal) > 0.0) add_diffuse(bsdf, direction, diffuse);
    return clamp(1.0 - diffuse.value / max(scattering, 1e-30), 0.0, 1.0);
}

// Which way the line of sight goes on from a surface, if any. `forks` says whether this is where the pixel forks.
bool look_past(Bsdf bsdf, uint signal, bool has_forked, out bool forks, out BsdfSample next) {
    BsdfSample reflection = delta_reflection(bsdf), transmission = delta_transmission(bsdf);
    float reflected = average(reflection.weight), transmitted = average(transmission.weight);
    bool is_rough = has_non_delta_lobes(bsdf);
    forks = !has_forked && reflected > 0.0 && (is_rough || transmitted > 0.0);
    if (forks ? signal == GLOSS : reflected > transmitted) next = reflection;
    else next = transmission;
    // After the fork, the stronger lobe stands in for both.
    if (!forks) next.weight = reflection.weight + transmission.weight;
    if (next.is_transmitted) next.weight *= radiance_scale(bsdf);
    return (forks && signal == GLOSS) || (!is_rough && reflected + transmitted > 0.0);
}

vec3 finite_or_black(vec3 radiance) {
    if (is_finite(radiance)) return min(radiance, 1e12);
    atomicAdd(frame.rejected_samples.at[0], 1u);
    return vec3(0.0);
}

// Follows one path for `signal`, and for GLOSS too unless the pixel forks. Returns whether it does.
bool gather(uint signal, inout vec3 emission) {
    ivec2 pixel = ivec2(current_pixel());
    Ray ray = camera_ray(vec2(pixel) + launch.jitter, vec2(0.0));
    Sampler rng = start_sampler(uvec2(pixel), launch.sample_index, frame.seed);
    Path path = start_path(ray, rng, camera_cone(), PreviousVertex(ray.origin, 0.0), 0u);
    Psr psr = UNOBSTRUCTED;
    // As a `bool`, the emulated pipelines of NVIDIA's 580 driver lose it across a trace.
    uint forked_at = NONE;
    uint seen_at = NONE;  // the bounce at which the line of sight ended
    vec3 radiance = vec3(0.0), gloss = vec3(0.0), bounce_gloss = vec3(0.0), light_gloss = vec3(0.0);
    float reach_of_gloss = 0.0;

    for (; path.bounce <= frame.bounces + MAX_LAYERS; path.bounce++) {
        Vertex vertex;
        vec3 found = vec3(0.0), sampled;
        bool composites = HAS_BLENDING && path.bounce == 0u && forked_at == NONE;
        bool is_in_sight = seen_at == NONE;
        bool is_reflected = !is_in_sight && path.bounce == seen_at + 1u && average(bounce_gloss) > 0.5;
        bool scatters = arrive(path, composites, is_reflected, vertex, found, sampled);
        if (FUSES_SHADOW_RAYS) {
            radiance += sampled;
            gloss += sampled * light_gloss;
            if (!is_in_sight && has_ended(path)) break;
        }
        float covered = composites && vertex.distance < FAR_AWAY ? coverage(vertex.isect, path.ray.direction) : 1.0;
        if (covered < 1.0) {
            forked_at = path.bounce;
            if (signal == GLOSS) psr.chain_id = extend_chain(psr.chain_id, THROUGH_A_BLEND);
            // Anti-aliasing follows BASE, so that takes the side which shows more.
            if ((signal == BASE) == (covered < 0.5)) {
                // The ray starts over, so it crosses any fog again.
                path.throughput = vec3(1.0 - covered);
                path.ray.t_min = just_after(vertex.distance);
                path.cone = camera_cone();
                path.bounce--;
                continue;
            }
            path.throughput *= covered;
            found *= covered;
        }
        if (is_in_sight) {
            // Up to the fork, the second path retraces the first.
            if (signal == BASE || forked_at != NONE) emission += found;
            reach(psr, vertex);
        } else {
            radiance += found;
            gloss += found * bounce_gloss;
            if (is_reflected) reach_of_gloss = reflection_reach(psr, vertex.distance);
        }
        if (!scatters) {
            if (is_in_sight) store_surface(signal, psr, vertex, vec3(0.0), 1.0);
            if (is_in_sight && forked_at == NONE) store_surface(GLOSS, psr, vertex, vec3(0.0), 1.0);
            break;
        }
        Bsdf bsdf = bsdf_at(path, vertex);
        if (path.bounce >= frame.bounces) {
            if (cross_thin_dielectric(path, vertex, bsdf)) continue;
            break;
        }

        bool forks = false;
        if (is_in_sight) {
            BsdfSample onward;
            bool looks_past = HAS_SPECULAR && look_past(bsdf, signal, forked_at != NONE, forks, onward);
            if (forks) forked_at = path.bounce;
            if (looks_past) {
                pass_by(psr, vertex, bsdf, onward);
                scatter(path, vertex, bsdf, onward, 0.0);
                continue;
            }
            seen_at = path.bounce;
            if (forks) remove_delta_reflection(bsdf);
            vec3 diffuse = path.throughput * (bsdf.diffuse + bsdf.sheen_albedo);
            vec3 glossy = path.throughput * (bsdf.specular_albedo + bsdf.coat_albedo + bsdf.glass * bsdf.tint);
            float roughness = vertex.surface.roughness;
            if (HAS_CLEARCOAT && bsdf.lobe_probabilities.w > 0.0) roughness = min(roughness, vertex.surface.clearcoat_roughness);
            if (forked_at != NONE) {
                store_surface(signal, psr, vertex, diffuse + glossy, 1.0);
            } else {
                store_surface(BASE, psr, vertex, diffuse, 1.0);
                store_surface(GLOSS, psr, vertex, glossy, roughness);
                if (HAS_SPECULAR && roughness < MAX_VIRTUAL_MOTION_ROUGHNESS) {
                    psr.curvature = max(psr.curvature, curvature_at(vertex.isect, vertex.point));
                    // A faint, sharp reflection needs more samples than its share of the light would get it.
                    set_lobe_probabilities(bsdf, sqrt(bsdf.lobe_probabilities));
                }
            }
        }

        vec2 picks = next_2d(path.rng);
        NeeSample light = sample_nee(bsdf, vertex.point, picks.y, next_2d(path.rng));
        light.radiance *= path.throughput;
        BsdfSample next = sample_bsdf(bsdf, picks.x, next_2d(path.rng));
        if (forks && next.pdf == 0.0 && !next.is_transmitted) next.weight = vec3(0.0);
        light_gloss = bounce_gloss;
        if (HAS_SPECULAR && is_in_sight && forked_at == NONE) {
            light_gloss = specular_fraction(bsdf, light.ray.direction, light.scattering);
            bounce_gloss = next.pdf > 0.0 ? specular_fraction(bsdf, next.direction, next.weight * next.pdf) : vec3(1.0);
        }
        scatter(path, vertex, bsdf, next, is_in_sight ? 0.0 : max(MIN_THROUGHPUT, safe_throughput(path)));
        sampled = depart(path, light);
        radiance += sampled;
        gloss += sampled * light_gloss;
        if (has_ended(path) && !FUSES_SHADOW_RAYS) break;
    }

    vec4 light = vec4(max(finite_or_black(radiance - gloss), 0.0), 0.0);
    ON_IMAGES_OF(signal, own) imageStore(float_images[signal_of(own).light], pixel, light);
    if (forked_at != NONE) return true;
    imageStore(float_images[signal_of(GLOSS).light], pixel, vec4(finite_or_black(gloss), reach_of_gloss));
    return false;
}

void main() {
    uvec2 pixel = current_pixel();
    if (pixel.x >= frame.size.x || pixel.y >= launch.end_row) return;
    vec3 emission = vec3(0.0);
    [[dont_unroll]] for (uint signal = BASE; signal <= GLOSS; signal++) {
        if (!gather(signal, emission)) break;
    }
    imageStore(float_images[launch.target], ivec2(pixel), vec4(finite_or_black(emission), traversal_steps));
}
