#include "bsdf/fresnel.glsl"
#include "material/textures.glsl"

// The radiance that leaves towards `-direction`. Hits and light samples share it, so that they agree.
vec3 emission_at(Intersection isect, SurfacePoint point, vec3 direction, Footprint footprint) {
    Material material = frame.materials.at[isect.material];
    if (!point.is_front && (material.flags & MATERIAL_DOUBLE_SIDED) == 0u) return vec3(0.0);
    vec3 emission = material.emission;
    float level;
    if (HAS_TEXTURES && material.emission_slot != NONE) emission *= read_slot(material.emission_slot, isect, footprint, level).rgb;
    if (HAS_EMITTERS && is_tinted(isect)) emission += frame.tints.at[isect.instance].emission;
    if (!HAS_CLEARCOAT || material.clearcoat == 0.0 || emission == vec3(0.0)) return emission;

    // A coat reflects some of it back in.
    uint coat_slot = HAS_TEXTURES ? find_slot(isect.material, ROLE_CLEARCOAT) : NONE;
    float coat = material.clearcoat * (coat_slot != NONE ? read_slot(coat_slot, isect).r : 1.0);
    return emission * (1.0 - coat * coat_fresnel(-dot(point.normal, direction)));
}
