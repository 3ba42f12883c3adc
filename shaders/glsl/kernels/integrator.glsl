// One unbiased path, with a light sample at every bounce.
#include "bsdf/scatter.glsl"
#include "kernels/visible.glsl"
#include "lib/camera.glsl"
#include "light/sampling.glsl"
#include "light/shadow.glsl"

const uint ROULETTE_FROM_BOUNCE = 3u;
// Textures blur less than a lobe spreads, because many rays share the lobe.
const float CONE_SPREAD_SHARE = 0.05;

// Light that arrives straight from one of the scene's lights, if `ray` finds the way clear.
struct Connection {
    Ray ray;
    vec3 radiance;
};

Connection connect_to_light(Bsdf bsdf, Point point, float pick, vec2 u) {
    LightSample light = takes_light_samples(bsdf) ? sample_light(point.position, pick, u) : NO_LIGHT;
    Scattering scattering = evaluate_bsdf(bsdf, light.direction);
    float share = light.pdf > 0.0 ? mis_weight(light.pdf, scattering.pdf) : 1.0;
    return Connection(shadow_ray(point, light), light.weight * scattering.value * share);
}

// The light that comes back along `ray`, which has scattered `first_bounce` times so far.
vec3 follow_path(Ray ray, Sequence sequence, Cone cone, Scatterer from, uint first_bounce) {
    vec3 radiance = vec3(0.0), throughput = vec3(1.0), absorption = vec3(0.0);
    float refraction_scale = 1.0;

    for (uint bounce = first_bounce; bounce <= frame.bounces + MOST_LAYERS; bounce++) {
        Hit hit = trace_visible(ray, Rules(RAY_BLENDS_AT_RANDOM, next_bits(sequence), 0.0), bounce == 0u);
        bool has_left = hit.instance == NONE;
        if (bounce > 0u) radiance += throughput * lamps_along(from, ray, has_left ? FAR_AWAY : hit.t);
        if (has_left) {
            if (!DRAWS_AOV) radiance += throughput * distant_light(from, ray.direction);
            break;
        }
        if (HAS_GLASS) throughput *= exp(-absorption * hit.t);
        cone = advance(cone, hit.t);
        Site site = site_of(hit);
        Point point = point_at(site, ray.direction);
        Surface surface = surface_at(site, point, ray.direction, cone.width, from.pdf > 0.0);
        if (DRAWS_AOV) return aov_value(point, surface);
        if (has_flag(site, MATERIAL_UNLIT)) {
            // It shows to the camera and in mirrors, but lights nothing.
            if (cone.spread <= camera_cone().spread) radiance += throughput * surface.base_color;
            break;
        }
        if (largest(surface.emission) > 0.0) {
            radiance += throughput * surface.emission * emitter_share(from, site, hit.primitive, point);
        }

        bool is_last = bounce >= frame.bounces;
        if (is_last && !(HAS_GLASS && from.pdf > 0.0)) break;
        Bsdf bsdf = make_bsdf(surface, point.normal, -ray.direction, point.is_front, has_flag(site, MATERIAL_VOLUME));
        if (is_last) {
            // The last shadow ray crossed windows, so its counterpart must too.
            if (!is_window(bsdf)) break;
            throughput *= straight_transmittance(bsdf);
            ray = ray_from(point, ray.direction);
            continue;
        }

        vec2 picks = next_pair(sequence);
        Connection light = connect_to_light(bsdf, point, picks.y, next_pair(sequence));
        light.radiance *= throughput;

        BsdfSample next = sample_bsdf(bsdf, picks.x, next_pair(sequence));
        if (next.is_transmitted) {
            absorption = absorption_beyond(site, point, absorption);
            refraction_scale /= radiance_scale(bsdf);
        }
        throughput *= next.weight;
        // Russian roulette, blind to the squeeze of radiance that leaving the glass will undo.
        float survival = bounce < ROULETTE_FROM_BOUNCE ? 1.0 : min(largest(throughput) * refraction_scale, 1.0);
        throughput = to_unit_interval(next_bits(sequence)) < survival ? throughput / survival : vec3(0.0);
        // Through a window the earlier light sample still competes, so light is counted once.
        if (!(next.is_transmitted && is_window(bsdf)) || from.pdf == 0.0) from = Scatterer(point.position, next.pdf);
        if (next.pdf > 0.0) cone.spread += CONE_SPREAD_SHARE * next.spread;
        ray = ray_from(point, next.direction);

        // The shadow ray goes last, when nothing of the surface has to outlive it.
        Rules rules = Rules(RAY_BLENDS_AT_RANDOM, next_bits(sequence), 0.0);
        if (light.radiance != vec3(0.0)) radiance += light.radiance * transmittance(light.ray, rules, false);
        if (throughput == vec3(0.0)) break;
    }
    return radiance;
}
