#include "bsdf/fresnel.glsl"
#include "material/textures.glsl"

// An additive surface is clear glass that emits its base colour times its alpha.
vec3 added_light(Intersection isect, Footprint footprint) {
    Material material = frame.materials.at[isect.material];
    vec4 color = vec4(material.base_color, material.alpha) * vertex_color_at(isect);
    float level;
    if (HAS_TEXTURES && material.alpha_slot != NONE) color *= read_slot(material.alpha_slot, isect, footprint, level);
    if (is_tinted(isect)) color *= vec4(frame.tints.at[isect.instance].color, frame.tints.at[isect.instance].alpha);
    return color.rgb * color.a;
}

// The radiance that leaves towards `-direction`. Hits and light samples share it, so that they agree.
vec3 emission_at(Intersection isect, SurfacePoint point, vec3 direction, Footprint footprint) {
    Material material = frame.materials.at[isect.material];
    if (!point.is_front && (material.flags & MATERIAL_DOUBLE_SIDED) == 0u) return vec3(0.0);
    vec3 emission = material.emission;
    float level;
    if (HAS_TEXTURES && material.emission_slot != NONE) emission *= read_slot(material.emission_slot, isect, footprint, level).rgb;
    if (HAS_GLASS && HAS_EMITTERS && (material.flags & MATERIAL_ADDITIVE) != 0u) emission += added_light(isect, footprint);
    if (HAS_EMITTERS && is_tinted(isect)) emission += frame.tints.at[isect.instance].emission;
    if (!HAS_CLEARCOAT || material.clearcoat == 0.0 || emission == vec3(0.0)) return emission;

    // A coat reflects some of it back in.
    uint coat_slot = HAS_TEXTURES ? find_slot(isect.material, ROLE_CLEARCOAT) : NONE;
    float coat = material.clearcoat * (coat_slot != NONE ? read_slot(coat_slot, isect).r : 1.0);
    return emission * (1.0 - coat * coat_fresnel(-dot(point.normal, direction)));
}
