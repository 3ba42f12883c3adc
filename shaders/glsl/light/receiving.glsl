// How a surface takes a light sample.
#include "bsdf/scatter.glsl"
#include "light/bvh.glsl"
#include "light/crossing.glsl"
#include "light/light_sample.glsl"

// Shadow rays are lifted once the light is this near to the face's horizon.
const float TERMINATOR_COSINE = 0.2;

// Lights below the receiver's horizon are never picked, so it has one only if all the lobes agree on it.
Receiver receiver_at(SurfacePoint point, Bsdf bsdf) {
    if (!HAS_LIGHT_BVH || frame.lights.node_count == 0u || is_phase_function(bsdf)) return Receiver(point.position, NONE);
    bool takes_light_from_behind = (HAS_GLASS && bsdf.glass > 0.0) || (HAS_DIFFUSE_TRANSMISSION && bsdf.translucency != vec3(0.0));
    bool has_other_normals = (HAS_SPECULAR && dot(bsdf.axes[2], bsdf.normal) < 0.999)
        || (HAS_CLEARCOAT && bsdf.coat > 0.0 && dot(bsdf.coat_normal, bsdf.normal) < 0.999);
    return Receiver(point.position, takes_light_from_behind || has_other_normals ? NONE : pack_direction(bsdf.normal));
}

struct LightResponse {
    BsdfEval scattering;
    vec3 shadow_origin;
};

// Facets would shadow each other where a small light grazes a smooth mesh. There the shadow ray starts on the smooth
// surface instead, from where it may see a light that is below the face's own horizon.
LightResponse respond_to_light(SurfacePoint point, Bsdf bsdf, LightSample light) {
    bool is_opaque = !bsdf.is_card && bsdf.glass == 0.0 && bsdf.translucency == vec3(0.0);
    float lift = bsdf.lift * saturate(2.0 - 2.0 * dot(light.direction, point.normal) / TERMINATOR_COSINE);
    bool is_lifted = lift > 0.0 && is_opaque && is_small_light(light.pdf);
    vec3 origin = offset_from_surface(point, is_lifted ? point.normal : light.direction);
    if (is_lifted) origin += lift * point.normal;
    return LightResponse(evaluate_bsdf(bsdf, light.direction, is_lifted), origin);
}
