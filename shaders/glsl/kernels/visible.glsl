// What the kernels share in finding and describing the surface that a ray sees.
#include "material/surface.glsl"
#include "trace/tracer.glsl"

vec3 aov_value(SurfacePoint point, Surface surface) {
    return frame.aov == AOV_ALBEDO ? surface.base_color : frame.aov == AOV_NORMAL ? surface.normal : point.position;
}

// Skipping back faces sends every candidate through the slow test, so a ray does it only once it has met one.
Hit trace_visible(inout ShadowRay shadow, Ray ray, RayOptions options, bool skips_back_faces, bool accepts_any_hit) {
    Hit hit;
    [[dont_unroll]] for (int attempt = 0; attempt < 2; attempt++) {
        hit = trace(shadow, ray, options, accepts_any_hit);
        if (!skips_back_faces || hit.instance == NONE) break;
        Intersection isect = resolve_hit(hit);
        if (has_flag(isect, MATERIAL_DOUBLE_SIDED) || point_at(isect, ray.direction).is_front) break;
        options.flags |= RAY_SKIPS_BACK_FACES;
    }
    return hit;
}

Hit trace_visible(Ray ray, RayOptions options, bool skips_back_faces) {
    ShadowRay none = NO_SHADOW_RAY;
    return trace_visible(none, ray, options, skips_back_faces, false);
}

// What the medium absorbs for each metre, after a ray has crossed this surface.
vec3 absorption_beyond(Intersection isect, SurfacePoint point, vec3 absorption) {
    if (!has_flag(isect, MATERIAL_VOLUME)) return absorption;
    return point.is_front ? frame.materials.at[isect.material].absorption : vec3(0.0);
}
