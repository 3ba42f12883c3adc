// What the kernels share in finding and describing the surface that a ray sees.
#include "material/surface.glsl"
#include "trace/tracer.glsl"

const uint AOV_ALBEDO = 1u;
const uint AOV_NORMAL = 2u;

vec3 aov_value(Point point, Surface surface) {
    return frame.aov == AOV_ALBEDO ? surface.base_color : frame.aov == AOV_NORMAL ? surface.normal : point.position;
}

// Skipping back faces sends every candidate through the slow test, so a ray does it only once it has met one.
Hit trace_visible(inout Shadow shadow, Ray ray, Rules rules, bool skips_back_faces, bool any_will_do) {
    Hit hit;
    [[dont_unroll]] for (int attempt = 0; attempt < 2; attempt++) {
        hit = trace(shadow, ray, rules, any_will_do);
        if (!skips_back_faces || hit.instance == NONE) break;
        Site site = site_of(hit);
        if (has_flag(site, MATERIAL_DOUBLE_SIDED) || point_at(site, ray.direction).is_front) break;
        rules.flags |= RAY_SKIPS_BACK_FACES;
    }
    return hit;
}

Hit trace_visible(Ray ray, Rules rules, bool skips_back_faces) {
    Shadow none = NO_SHADOW;
    return trace_visible(none, ray, rules, skips_back_faces, false);
}

// What the medium absorbs for each metre, after a ray has crossed this surface.
vec3 absorption_beyond(Site site, Point point, vec3 absorption) {
    if (!has_flag(site, MATERIAL_VOLUME)) return absorption;
    return point.is_front ? frame.materials.at[site.material].absorption : vec3(0.0);
}
