// The second half of a bounce: next-event estimation (NEE), then a new direction, then the shadow ray.
#include "kernels/visible.glsl"
#include "light/shadow.glsl"
#include "path/state.glsl"

const uint ROULETTE_FROM_BOUNCE = 3u;
// A ray cone widens by this fraction of a lobe's width. Textures need less blur than that, since many rays share the lobe.
const float CONE_SPREAD_FRACTION = 0.05;

// Light that arrives straight from one of the scene's lights, if `ray` finds the way clear.
struct NeeSample {
    Ray ray;
    vec3 radiance;    // times the BSDF, the MIS weight and the throughput
    vec3 scattering;  // the BSDF's factor of that
};

NeeSample sample_nee(Path path, Vertex vertex, Bsdf bsdf, float pick, vec2 u) {
    LightSample light = has_non_delta_lobes(bsdf) ? sample_light(vertex.point.position, pick, u) : NO_LIGHT;
    BsdfEval scattering = evaluate_bsdf(bsdf, light.direction);
    float weight = light.pdf > 0.0 ? mis_weight(light.pdf, scattering.pdf) : 1.0;
    vec3 radiance = light.weight * scattering.value * weight * path.throughput;
    return NeeSample(shadow_ray(vertex.point, light), radiance, scattering.value);
}

// The throughput below which the path plays Russian roulette.
float roulette_threshold(Path path) {
    return path.bounce < ROULETTE_FROM_BOUNCE ? 0.0 : 1.0;
}

// Ends the path at random, or makes up for those that end.
void play_roulette(inout Path path, float threshold) {
    float survival = threshold > 0.0 ? min(max_component(path.throughput) * path.eta_scale / threshold, 1.0) : 1.0;
    path.throughput = to_unit_interval(next_bits(path.rng)) < survival ? path.throughput / survival : vec3(0.0);
}

// Turns the path into the direction `next`.
void scatter(inout Path path, Vertex vertex, Bsdf bsdf, BsdfSample next) {
    if (next.is_transmitted) {
        path.absorption = absorption_beyond(vertex.isect, vertex.point, path.absorption);
        path.eta_scale /= radiance_scale(bsdf);
    }
    path.throughput *= next.weight;
    // Shadow rays cross a thin dielectric, so behind one the earlier vertex's NEE still competes.
    bool keeps_previous = next.is_transmitted && is_thin_dielectric(bsdf) && has_nee(path.previous);
    if (!keeps_previous) path.previous = PreviousVertex(vertex.point.position, next.pdf, false);
    if (next.lobe != LOBE_DELTA) path.cone.spread += CONE_SPREAD_FRACTION * next.spread;
    path.roughest_lobe = max(path.roughest_lobe, next.lobe);
    path.ray = spawn_ray(vertex.point, next.direction);
}

// All that a path may do after its last bounce. Returns whether there was a thin dielectric to cross.
bool cross_thin_dielectric(inout Path path, Vertex vertex, Bsdf bsdf) {
    if (!is_thin_dielectric(bsdf)) return false;
    path.throughput *= straight_transmittance(bsdf);
    path.ray = spawn_ray(vertex.point, path.ray.direction);
    return true;
}

// Ends a bounce with its shadow ray, and returns the light that it brings. A tracer that fuses shadow rays leaves that
// to the next `arrive`, which even a path that has ended must then call.
//
// This must come last: the emulated pipelines of NVIDIA's 580 driver hang if a bounce goes on after its shadow ray.
vec3 trace_nee(inout Path path, NeeSample light) {
    RayOptions options = RayOptions(RAY_SHADOW | RAY_STOCHASTIC_ALPHA, next_bits(path.rng), 0.0);
    if (path.throughput == vec3(0.0)) path.ray.t_max = 0.0;
    if (light.radiance == vec3(0.0)) return vec3(0.0);
    if (!FUSES_SHADOW_RAYS) return light.radiance * transmittance(light.ray, options, false);
    path.shadow = make_shadow_ray(light.ray, options);
    path.shadow_radiance = light.radiance;
    return vec3(0.0);
}
