// What a path carries from one vertex to the next.
#include "air/fog_volumes.glsl"
#include "bsdf/scatter.glsl"
#include "lib/camera.glsl"
#include "light/sampling.glsl"
#include "material/dispersion.glsl"
#include "trace/ordered.glsl"

struct Path {
    Ray ray;  // with a `t_max` of 0 once the path has ended
    Sampler rng;
    RayCone cone;
    PreviousVertex previous;  // for MIS
    uint bounce;
    uint free_bounces;   // those that do not count against the limit
    uint roughest_lobe;  // of all bounces so far
    vec3 throughput;
    Media media;
    float wavelength;  // its place in the spectrum, or WHITE_LIGHT
    float eta_scale;  // undoes the change of radiance inside glass, for Russian roulette
    // The last bounce's shadow ray, on a tracer that takes it along with `ray`, and the light that it brings if clear.
    ShadowRay shadow;
    vec3 shadow_radiance;
};

Path start_path(Ray ray, Sampler rng, RayCone cone, Media media) {
    PreviousVertex none = previous_vertex(Receiver(ray.origin, NONE), 0.0, false);
    return Path(ray, rng, cone, none, 0u, 0u, LOBE_DELTA, vec3(1.0), media, WHITE_LIGHT, 1.0, NO_SHADOW_RAY, vec3(0.0));
}

uint counted_bounces(Path path) {
    return path.bounce - path.free_bounces;
}

bool has_bounces_left(Path path) {
    return counted_bounces(path) < frame.bounces;
}

bool has_ended(Path path) {
    return path.ray.t_max == 0.0;
}

// Whether the camera sees along the ray directly, or through perfect mirrors and glass alone.
bool is_specular(Path path) {
    return path.roughest_lobe == LOBE_DELTA;
}

// Unlit surfaces show in any reflection and through any glass, but light no diffuse surface.
bool sees_unlit(Path path) {
    return HAS_UNLIT && path.roughest_lobe != LOBE_DIFFUSE;
}

// Where a path meets a surface, or is scattered in the air.
struct Vertex {
    float distance;  // FAR_AWAY if it met none or did not ask which, and then the rest is undefined
    Intersection isect;
    SurfacePoint point;
    Surface surface;
    uint beaten;  // as in `Cursor`
};

// So that no undefined value lives across a trace, where a driver has to save it.
Vertex blank_vertex() {
    Vertex vertex;
#if defined(TRACER_PIPELINE)
    const vec3 O = vec3(0.0);
    vertex = Vertex(0.0, Intersection(NONE, 0u, 0u, false, uvec3(0u), O), SurfacePoint(O, O, O, false, 0.0, 0.0, O),
        Surface(O, 0.0, 0.0, O, O, 0.0, 0.0, 0.0, O, 0.0, 0.0, 0.0, O, O, 0.0, 0.0, O, 0.0, 0.0, 0.0, 0.0, O, 0.0, 0.0, false), 0u);
#endif
    return vertex;
}

// It has no instance, and only the albedo and the anisotropy of a surface.
Vertex air_vertex(Ray ray, AirEvent event) {
    Vertex vertex = blank_vertex();
    vertex.distance = event.t;
    vertex.isect = Intersection(NONE, 0u, 0u, false, uvec3(0u), vec3(0.0));
    vertex.point = SurfacePoint(ray.origin + event.t * ray.direction, vec3(0.0), -ray.direction, true, 0.0, 0.0, vec3(0.0));
    vertex.surface.base_color = event.albedo;
    vertex.surface.anisotropy = event.anisotropy;
    vertex.beaten = NONE;
    return vertex;
}

bool is_in_air(Vertex vertex) {
    return HAS_AIR && vertex.isect.instance == NONE;
}

// Narrows the path to one wavelength, when it first meets glass that disperses.
void pick_wavelength(inout Path path, Vertex vertex) {
    if (is_in_air(vertex) || !disperses(vertex.isect) || path.wavelength != WHITE_LIGHT) return;
    path.wavelength = next_2d(path.rng).x;
    path.throughput *= spectral_color(path.wavelength);
}

Bsdf bsdf_at(Path path, Vertex vertex) {
    Surface surface = vertex.surface;
    if (is_in_air(vertex)) return make_phase_function(-path.ray.direction, surface.base_color, surface.anisotropy);
    bool is_front = vertex.point.is_front;
    surface.ior = relative_ior(dispersed_ior(surface.ior, vertex.isect, path.wavelength), path.media, vertex.isect, is_front);
    return make_bsdf(surface, vertex.point.normal, -path.ray.direction, is_front, has_flag(vertex.isect, MATERIAL_VOLUME));
}
