#include "bsdf/fresnel.glsl"
#include "material/textures.glsl"

// The radiance that leaves towards `-direction`. Hits and light samples share it, so that they agree.
vec3 emission_at(Intersection isect, SurfacePoint point, vec3 direction, float footprint) {
    Material material = frame.materials.at[isect.material];
    if (!point.is_front && (material.flags & MATERIAL_DOUBLE_SIDED) == 0u) return vec3(0.0);
    vec3 emission = material.emission;
    uint slot = material.emission_slot;
    if (HAS_TEXTURES && slot != NONE) emission *= read_slot(slot, isect, footprint).rgb;
    if (HAS_EMITTERS && is_tinted(isect)) emission += frame.tints.at[isect.instance].emission;
    if (HAS_CLEARCOAT) emission *= 1.0 - material.clearcoat * coat_fresnel(-dot(point.normal, direction));
    return emission;
}
