#include "material/material_hit.glsl"
// Defines `bool has_custom_cutout(uint)` and `float custom_cutout(uint, MaterialHit)`. A game may have its own `frame`.
#undef frame
#include "generated/cutouts.glsl"
#if defined(INDEXED_FRAME)
#define frame INDEXED_FRAME
#endif

// The fraction of rays that the surface stops here: 0 or 1, unless it is blended.
float coverage(Intersection isect, vec3 direction) {
    if (!HAS_CUTOUTS && !HAS_BLENDING) return 1.0;
    Material material = frame.materials.at[isect.material];
    if ((material.flags & (MATERIAL_MASK | MATERIAL_BLEND)) == 0u) return 1.0;

    float alpha = material.alpha * vertex_color_at(isect).a;
    if (is_tinted(isect)) alpha *= frame.tints.at[isect.instance].alpha;
    if (HAS_TEXTURES && material.alpha_slot != NONE) alpha *= read_slot(material.alpha_slot, isect).a;
    if (HAS_CUSTOM_MATERIALS && has_custom_cutout(material.custom)) {
        alpha *= custom_cutout(material.custom, material_hit(isect, direction, POINT_FOOTPRINT));
    }
    return (material.flags & MATERIAL_MASK) != 0u ? float(alpha >= material.alpha_cutoff) : saturate(alpha);
}
