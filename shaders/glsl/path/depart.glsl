// The second half of a bounce: next-event estimation (NEE), then a new direction, then the shadow ray.
#include "kernels/visible.glsl"
#include "light/receiving.glsl"
#include "light/shadow.glsl"
#include "path/state.glsl"

const uint ROULETTE_FROM_BOUNCE = 3u;
// Where nothing absorbs light, a long path still ends at some point.
const uint LONG_PATH = 64u;
const float MAX_LONG_PATH_SURVIVAL = 0.98;
// A ray cone widens by this fraction of a lobe's width. Textures need less blur than that, since many rays share the lobe.
const float CONE_SPREAD_FRACTION = 0.05;

// Light that arrives straight from one of the scene's lights, if `ray` finds the way clear.
struct NeeSample {
    Ray ray;
    vec3 radiance;    // times the BSDF, the MIS weight and the throughput
    vec3 scattering;  // the BSDF's factor of that
    uint crossing;
    uint medium;
    PickedLight picked;
};

// What the previous vertex's shadow rays must cross to get through this surface, or CROSSES_ALL if they never do.
uint crossing_from_previous(Path path, Vertex vertex, Bsdf bsdf) {
    if (!HAS_GLASS || !has_nee(path.previous)) return CROSSES_ALL;
    uint crossing = glass_crossing(vertex.isect, vertex.point, bsdf);
    return crossing == CROSSES_THIN || path.previous.crossed != NONE ? crossing : CROSSES_ALL;
}

// Rough glass samples the light behind it exactly, so its own shadow rays need not cross the rest of it.
bool crosses_solids(Bsdf bsdf) {
    return HAS_GLASS && bsdf.glass == 0.0;
}

// From the lights of `choice`.
NeeSample sample_nee(Path path, Vertex vertex, Bsdf bsdf, Receiver receiver, LightChoice choice, float pick, vec2 u) {
    if (IS_DENOISED && uvec2(frame.light_visibility) != uvec2(0u) && !is_in_air(vertex)) choice.region = region_at(vertex.point.position, vertex.point.normal);
    PickedLight picked = has_non_delta_lobes(bsdf) ? pick_light(receiver, choice, pick, u) : PickedLight(NO_LIGHT, 0.0, NONE, false);
    LightSample light = picked.light;
    LightResponse response = respond_to_light(vertex.point, bsdf, light);
    float weight = light.pdf > 0.0 ? mis_weight(light.pdf, response.scattering.pdf) : 1.0;
    if (picked.is_lamp && !light.is_distant && leaves_lamps_to_nee(response.scattering.pdf)) weight = 1.0;

    Media media = path.media;
    if (HAS_GLASS && bsdf.glass > 0.0 && dot(light.direction, vertex.point.normal) < 0.0) {
        media = media_beyond(media, vertex.isect, vertex.point.is_front, vertex.beaten);
        // The previous vertex has sampled the light that comes through this glass.
        if (crossing_from_previous(path, vertex, bsdf) != CROSSES_ALL) weight = 0.0;
    }
    vec3 radiance = light.weight * response.scattering.value * weight * path.throughput;
    uint crossing = crosses_solids(bsdf) ? light_crossing(light.pdf) : CROSSES_THIN;
    return NeeSample(shadow_ray(response.shadow_origin, light), radiance, response.scattering.value, crossing, innermost(media), picked);
}

// From all the lights.
NeeSample sample_nee(Path path, Vertex vertex, Bsdf bsdf, float pick, vec2 u) {
    Receiver receiver = receiver_at(vertex.point, bsdf);
    return sample_nee(path, vertex, bsdf, receiver, choose_lights(receiver), pick, u);
}

// The throughput below which the path plays Russian roulette.
float roulette_threshold(Path path) {
    return counted_bounces(path) < ROULETTE_FROM_BOUNCE ? 0.0 : 1.0;
}

// Ends the path at random, or makes up for those that end.
void play_roulette(inout Path path, float threshold) {
    float survival = threshold > 0.0 ? min(max_component(path.throughput) * path.eta_scale / threshold, 1.0) : 1.0;
    if (path.bounce >= LONG_PATH && threshold > 0.0) survival = min(survival, MAX_LONG_PATH_SURVIVAL);
    path.throughput = to_unit_interval(next_bits(path.rng)) < survival ? path.throughput / survival : vec3(0.0);
}

// Makes this the previous vertex, unless it is glass that the previous one's shadow rays may cross.
void update_previous(inout Path path, Vertex vertex, Bsdf bsdf, BsdfSample next) {
    uint crossing = crossing_from_previous(path, vertex, bsdf);
    // Reflections between the faces of a pane would bring the same light again, as fireflies.
    bool is_inner_reflection = is_bent(path.previous) && next.lobe == LOBE_DELTA;
    if (crossing != CROSSES_ALL && (next.is_transmitted || is_inner_reflection)) {
        path.previous.crossed = max(path.previous.crossed, crossing);
    } else {
        path.previous = previous_vertex(receiver_at(vertex.point, bsdf), next.pdf, crosses_solids(bsdf));
    }
}

// Turns the path into the direction `next`.
void scatter(inout Path path, Vertex vertex, Bsdf bsdf, BsdfSample next) {
    if (next.is_transmitted) {
        path.media = media_beyond(path.media, vertex.isect, vertex.point.is_front, vertex.beaten);
        path.eta_scale /= radiance_scale(bsdf);
    }
    path.throughput *= next.weight;
    update_previous(path, vertex, bsdf, next);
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

ShadowRay nee_shadow_ray(NeeSample light, uint seed) {
    RayOptions options = ray_options(RAY_SHADOW | RAY_STOCHASTIC_ALPHA | crossing_flags(light.crossing), seed);
    return make_shadow_ray(light.ray, options, light.medium);
}

// Ends a bounce with its shadow ray, and returns the light that it brings. A tracer that fuses shadow rays leaves that
// to the next `arrive`, which even a path that has ended must then call.
//
// This must come last: the emulated pipelines of NVIDIA's 580 driver hang if a bounce goes on after its shadow ray.
vec3 trace_nee(inout Path path, NeeSample light) {
    uint seed = next_bits(path.rng);
    if (path.throughput == vec3(0.0)) path.ray.t_max = 0.0;
    if (light.radiance == vec3(0.0)) return vec3(0.0);
    ShadowRay shadow = nee_shadow_ray(light, seed);
    if (!FUSES_SHADOW_RAYS) return light.radiance * trace_transmittance(shadow);
    path.shadow = shadow;
    path.shadow_radiance = light.radiance;
    return vec3(0.0);
}
