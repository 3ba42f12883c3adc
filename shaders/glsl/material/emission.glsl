#include "bsdf/fresnel.glsl"
#include "material/textures.glsl"

// The radiance that leaves towards `-direction`. Hits and light samples share it, so that they agree.
vec3 emission_at(Site site, Point point, vec3 direction, float footprint) {
    Material material = frame.materials.at[site.material];
    if (!point.is_front && (material.flags & MATERIAL_DOUBLE_SIDED) == 0u) return vec3(0.0);
    vec3 emission = material.emission;
    uint slot = material.emission_slot;
    if (HAS_TEXTURES && slot != NONE) emission *= read_slot(slot, site, footprint).rgb;
    if (HAS_EMITTERS && is_tinted(site)) emission += frame.tints.at[site.instance].emission;
    if (HAS_CLEARCOAT) emission *= 1.0 - material.clearcoat * coat_fresnel(-dot(point.normal, direction));
    return emission;
}
