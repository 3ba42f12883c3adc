// The steps of a path, and one unbiased path made of them, with a light sample at every bounce.
#include "bsdf/scatter.glsl"
#include "kernels/visible.glsl"
#include "lib/camera.glsl"
#include "light/fog.glsl"
#include "light/sampling.glsl"
#include "light/shadow.glsl"

const uint ROULETTE_FROM_BOUNCE = 3u;
// Textures blur less than a lobe spreads, because many rays share the lobe.
const float CONE_SPREAD_SHARE = 0.05;
// A density that leaves all further light along a ray to light samples.
const float NO_SHARE = 1e-30;

// After a miss, the emulated pipelines of NVIDIA's 580 driver read the wrong row of the environment in some scenes.
#if defined(TRACER_PIPELINE)
const bool READS_SKY_BEFORE_TRACE = true;
#else
const bool READS_SKY_BEFORE_TRACE = false;
#endif

struct Path {
    Ray ray;
    Sampler rng;
    RayCone cone;
    PreviousVertex from;
    uint bounce;
    vec3 throughput;
    vec3 absorption;
    float refraction_scale;
    ShadowRay shadow;       // of the last bounce, where the tracer takes it along with `ray`
    vec3 waiting_light;  // what that brings if its way is clear
};

Path start_path(Ray ray, Sampler rng, RayCone cone, PreviousVertex from, uint first_bounce) {
    return Path(ray, rng, cone, from, first_bounce, vec3(1.0), vec3(0.0), 1.0, NO_SHADOW_RAY, vec3(0.0));
}

bool has_ended(Path path) {
    return path.ray.t_max == 0.0;
}

// Where a path meets a surface.
struct Vertex {
    float distance;  // FAR_AWAY if it met none or did not ask which, and then the rest is undefined
    Intersection isect;
    SurfacePoint point;
    Surface surface;
};

// Whether all that the path's ray can still find is the sky, so that it need not tell what is in the way.
bool looks_only_for_sky(Path path) {
    bool may_find_light = HAS_EMITTERS || HAS_CUSTOM_MATERIALS || HAS_GLASS || frame.lights.has_sized_lamps != 0u;
    return !may_find_light && path.bounce >= frame.bounces && path.cone.spread > camera_cone().spread;
}

// Light is blocked by what casts shadows, however it is found. So `hit`, the nearest of what either kind of ray sees,
// becomes where the path goes on, and `blocker` where light stops.
void part_ways(Ray ray, RayOptions options, inout Hit hit, inout Hit blocker) {
    uint seen_by = frame.shapes.at[frame.instances.at[hit.instance].shape].flags << 4;
    options.flags &= ~(seen_by & RAY_KINDS);
    if ((options.flags & RAY_KINDS) == 0u) return;
    Hit behind = trace_closest(ray, options);
    if ((options.flags & RAY_SHADOW) != 0u) blocker = behind;
    else hit = behind;
}

// The light of an emitter that a light sample could have found too.
vec3 sampled_emission(Path path, Hit hit) {
    Intersection isect = resolve_hit(hit);
    if (frame.parts.at[isect.part].emitter == NONE) return vec3(0.0);
    SurfacePoint point = point_at(isect, path.ray.direction);
    return emission_at(isect, point, path.ray.direction, 0.0) * emitter_mis_weight(path.from, isect, hit.primitive, point);
}

// Traces the path's ray, and adds the light that it finds. Returns whether it has met a surface that scatters.
// If it `composites`, a blended surface always stops the ray, and the caller weighs it.
// If it `measures`, even a last ray finds its distance. `sampled` is what the last bounce's light sample brings.
bool arrive(inout Path path, bool composites, bool measures, out Vertex vertex, inout vec3 radiance, out vec3 sampled) {
    Ray ray = path.ray;
    bool may_part = HAS_SPLIT_VISIBILITY && path.from.pdf > 0.0;
    uint kind = path.bounce == 0u ? RAY_CAMERA : may_part ? RAY_BOUNCE | RAY_SHADOW : RAY_BOUNCE;
    RayOptions options = RayOptions(kind | (composites ? 0u : RAY_STOCHASTIC_ALPHA), next_bits(path.rng), 0.0);
    vec3 sky = READS_SKY_BEFORE_TRACE ? distant_light(path.from, ray.direction) : vec3(0.0);
    bool is_last = !may_part && !measures && looks_only_for_sky(path);
    Hit hit = trace_visible(path.shadow, ray, options, path.bounce == 0u, is_last), blocker = hit;
    sampled = FUSES_SHADOW_RAYS ? path.waiting_light * transmittance(path.shadow, false) : vec3(0.0);
    path.shadow = NO_SHADOW_RAY;
    path.waiting_light = vec3(0.0);
    vertex.distance = FAR_AWAY;
    if (has_ended(path)) return false;
    if (may_part && hit.instance != NONE) part_ways(ray, options, hit, blocker);
    if (hit.instance != NONE && !is_last) vertex.distance = hit.t;
    float light_reach = blocker.instance == NONE ? FAR_AWAY : blocker.t;
    if (HAS_FOG && path.cone.spread <= camera_cone().spread) {
        cross_fog(ray, 0.0, vertex.distance, path.throughput, radiance);
    }
    if (path.bounce > 0u) radiance += path.throughput * lamps_along(path.from, ray, light_reach);
    bool has_parted = may_part && blocker.instance != hit.instance;
    if (blocker.instance == NONE) {
        if (!READS_SKY_BEFORE_TRACE) sky = distant_light(path.from, ray.direction);
        if (!DRAWS_AOV) radiance += path.throughput * sky;
    } else if (HAS_EMITTERS && has_parted) {
        radiance += path.throughput * sampled_emission(path, blocker);
    }
    if (hit.instance == NONE || is_last) return false;
    if (has_parted && light_reach <= hit.t) path.from.pdf = NO_SHARE;
    if (HAS_GLASS) path.throughput *= exp(-path.absorption * hit.t);
    path.cone = advance(path.cone, hit.t);
    Intersection isect = resolve_hit(hit);
    SurfacePoint point = point_at(isect, ray.direction);
    Surface surface = surface_at(isect, point, ray.direction, path.cone.width, path.from.pdf > 0.0);
    vertex = Vertex(hit.t, isect, point, surface);
    if (DRAWS_AOV) {
        radiance = aov_value(point, surface);
        return false;
    }
    if (has_flag(isect, MATERIAL_UNLIT)) {
        // It shows to the camera and in mirrors, but lights nothing.
        if (path.cone.spread <= camera_cone().spread) radiance += path.throughput * surface.base_color;
        return false;
    }
    if (max_component(surface.emission) > 0.0) {
        radiance += path.throughput * surface.emission * emitter_mis_weight(path.from, isect, hit.primitive, point);
    }
    if (has_parted) path.from.pdf = NO_SHARE;
    // The last shadow ray crossed windows, so its counterpart must too.
    return path.bounce < frame.bounces || (HAS_GLASS && path.from.pdf > 0.0);
}

Bsdf bsdf_at(Path path, Vertex vertex) {
    bool has_volume = has_flag(vertex.isect, MATERIAL_VOLUME);
    return make_bsdf(vertex.surface, vertex.point.normal, -path.ray.direction, vertex.point.is_front, has_volume);
}

// All that a path may do after its last bounce. Returns whether there was a window to cross.
bool cross_thin_dielectric(inout Path path, Vertex vertex, Bsdf bsdf) {
    if (!is_thin_dielectric(bsdf)) return false;
    path.throughput *= straight_transmittance(bsdf);
    path.ray = spawn_ray(vertex.point, path.ray.direction);
    return true;
}

// Light that arrives straight from one of the scene's lights, if `ray` finds the way clear.
struct NeeSample {
    Ray ray;
    vec3 radiance;
    vec3 scattering;  // the BSDF's factor of it
};

NeeSample sample_nee(Bsdf bsdf, SurfacePoint point, float pick, vec2 u) {
    LightSample light = has_non_delta_lobes(bsdf) ? sample_light(point.position, pick, u) : NO_LIGHT;
    BsdfEval scattering = evaluate_bsdf(bsdf, light.direction);
    float share = light.pdf > 0.0 ? mis_weight(light.pdf, scattering.pdf) : 1.0;
    return NeeSample(shadow_ray(point, light), light.weight * scattering.value * share, scattering.value);
}

float safe_throughput(Path path) {
    return path.bounce < ROULETTE_FROM_BOUNCE ? 0.0 : 1.0;
}

// Turns the path into the direction `next`. Left with less throughput than `safe`, it may end, and is then black.
void scatter(inout Path path, Vertex vertex, Bsdf bsdf, BsdfSample next, float safe) {
    if (next.is_transmitted) {
        path.absorption = absorption_beyond(vertex.isect, vertex.point, path.absorption);
        path.refraction_scale /= radiance_scale(bsdf);
    }
    path.throughput *= next.weight;
    // Russian roulette, blind to the squeeze of radiance that leaving the glass will undo.
    float survival = safe > 0.0 ? min(max_component(path.throughput) * path.refraction_scale / safe, 1.0) : 1.0;
    path.throughput = to_unit_interval(next_bits(path.rng)) < survival ? path.throughput / survival : vec3(0.0);
    // Through a window the earlier light sample still competes, so light is counted once.
    if (!(next.is_transmitted && is_thin_dielectric(bsdf)) || path.from.pdf == 0.0) {
        path.from = PreviousVertex(vertex.point.position, next.pdf);
    }
    if (next.pdf > 0.0) path.cone.spread += CONE_SPREAD_SHARE * next.spread;
    path.ray = spawn_ray(vertex.point, next.direction);
}

// Ends a bounce with its shadow ray, when nothing of the surface has to outlive that. Returns the light that it brings,
// unless the next `arrive` will. For that, even a path that has ended must arrive once more.
vec3 depart(inout Path path, NeeSample light) {
    RayOptions options = RayOptions(RAY_SHADOW | RAY_STOCHASTIC_ALPHA, next_bits(path.rng), 0.0);
    if (path.throughput == vec3(0.0)) path.ray.t_max = 0.0;
    if (light.radiance == vec3(0.0)) return vec3(0.0);
    if (!FUSES_SHADOW_RAYS) return light.radiance * transmittance(light.ray, options, false);
    path.shadow = make_shadow_ray(light.ray, options);
    path.waiting_light = light.radiance;
    return vec3(0.0);
}

// The light that comes back along `ray`, which has scattered `first_bounce` times so far.
vec3 follow_path(Ray ray, Sampler rng, RayCone cone, PreviousVertex from, uint first_bounce) {
    vec3 radiance = vec3(0.0);
    Path path = start_path(ray, rng, cone, from, first_bounce);
    for (; path.bounce <= frame.bounces + MAX_LAYERS; path.bounce++) {
        Vertex vertex;
        vec3 sampled;
        bool scatters = arrive(path, false, false, vertex, radiance, sampled);
        radiance += sampled;
        if (!scatters) break;
        Bsdf bsdf = bsdf_at(path, vertex);
        if (path.bounce >= frame.bounces) {
            if (cross_thin_dielectric(path, vertex, bsdf)) continue;
            break;
        }
        vec2 picks = next_2d(path.rng);
        NeeSample light = sample_nee(bsdf, vertex.point, picks.y, next_2d(path.rng));
        light.radiance *= path.throughput;
        scatter(path, vertex, bsdf, sample_bsdf(bsdf, picks.x, next_2d(path.rng)), safe_throughput(path));
        radiance += depart(path, light);
        if (has_ended(path) && !FUSES_SHADOW_RAYS) break;
    }
    return radiance;
}
