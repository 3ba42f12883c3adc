// What a path carries from one vertex to the next.
#include "bsdf/scatter.glsl"
#include "lib/camera.glsl"
#include "light/sampling.glsl"

struct Path {
    Ray ray;  // with a `t_max` of 0 once the path has ended
    Sampler rng;
    RayCone cone;
    PreviousVertex previous;  // for MIS
    uint bounce;
    uint roughest_lobe;  // of all bounces so far
    vec3 throughput;
    vec3 absorption;  // of the medium that the ray is in, for each metre
    float eta_scale;  // undoes the change of radiance inside glass, for Russian roulette
    // The last bounce's shadow ray, on a tracer that takes it along with `ray`, and the light that it brings if clear.
    ShadowRay shadow;
    vec3 shadow_radiance;
};

Path start_path(Ray ray, Sampler rng, RayCone cone) {
    PreviousVertex none = PreviousVertex(ray.origin, 0.0, false);
    return Path(ray, rng, cone, none, 0u, LOBE_DELTA, vec3(1.0), vec3(0.0), 1.0, NO_SHADOW_RAY, vec3(0.0));
}

bool has_ended(Path path) {
    return path.ray.t_max == 0.0;
}

// Whether the camera sees along the ray directly, or through perfect mirrors and glass alone.
bool is_specular(Path path) {
    return path.roughest_lobe == LOBE_DELTA;
}

// Where a path meets a surface.
struct Vertex {
    float distance;  // FAR_AWAY if it met none or did not ask which, and then the rest is undefined
    Intersection isect;
    SurfacePoint point;
    Surface surface;
};

Bsdf bsdf_at(Path path, Vertex vertex) {
    bool has_volume = has_flag(vertex.isect, MATERIAL_VOLUME);
    return make_bsdf(vertex.surface, vertex.point.normal, -path.ray.direction, vertex.point.is_front, has_volume);
}
