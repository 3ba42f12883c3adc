// Reads a material's textures at the level of detail (LOD) that a ray cone covers.
#include "lib/bindless.glsl"
#include "material/point.glsl"

// What a ray cone covers of a surface, in barycentric coordinates or in UV.
struct Footprint {
    float area;  // 0 reads the sharpest level
    mat2 axes;   // of its ellipse, or 0 to filter isotropically
};

const Footprint POINT_FOOTPRINT = Footprint(0.0, mat2(0.0));

// For a pixel whose many random samples filter the texture themselves, in whatever shape it covers. Each needs only a
// part of the ellipse's short axis.
Footprint supersampled_footprint(SurfacePoint point, float width) {
    return Footprint(square(0.5 * width) / max(2.0 * point.area, 1e-30), mat2(0.0));
}

// `width` is the cone's. The ellipse follows Akenine-Möller et al. 2021.
Footprint footprint_of(Intersection isect, SurfacePoint point, vec3 direction, float width, bool is_anisotropic) {
    float cosine = max(-dot(point.normal, direction), 1e-4);
    float inverse_area = 1.0 / max(2.0 * point.area, 1e-30);
    Footprint footprint = Footprint(square(width) * inverse_area / cosine, mat2(0.0));
    if (!HAS_TEXTURES || !is_anisotropic || isect.is_sphere) return footprint;

    vec3 across = normalize_or(cross(point.normal, direction), basis_around(point.normal)[0]);
    mat2x3 ellipse = mat2x3(across * width, cross(across, point.normal) * (width / cosine));
    mat3 linear = linear_part(frame.instances.at[isect.instance]), corners = corner_positions(isect);
    vec3 first = linear * (corners[1] - corners[0]), second = linear * (corners[2] - corners[0]);
    footprint.axes = transpose(mat2x3(cross(second, point.normal), cross(point.normal, first)) * inverse_area) * ellipse;
    return footprint;
}

// From barycentric coordinates to the UV set. `uv_area` is twice the triangle's area there.
Footprint footprint_in_uv(Footprint footprint, Intersection isect, uint set, float uv_area) {
    mat3x2 uvs = corner_uvs(isect, set);
    return Footprint(footprint.area * uv_area, mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]) * footprint.axes);
}

// What an anisotropic sampler does: trilinear taps along the longer axis. `texels` are the lengths of the axes.
vec4 filter_anisotropically(Slot slot, vec2 uv, mat2 axes, vec2 texels) {
    const float MAX_TAPS = 16.0;
    float longer = max(texels.x, texels.y), shorter = max(min(texels.x, texels.y), 1.0);
    float taps = longer < MAX_TAPS * shorter ? ceil(longer / shorter) : MAX_TAPS;
    vec2 axis = texels.x > texels.y ? axes[0] : axes[1];
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (float tap = 0.5; tap < taps; tap++) {
        sum += sample_bindless(slot.image, slot.anisotropic_sampler, uv + (tap / taps - 0.5) * axis, log2(longer / taps));
    }
    return sum / taps;
}

// `footprint` is in UV. `level` is the isotropic LOD, which is negative for a magnified texture.
vec4 sample_slot(uint index, vec2 uv, Footprint footprint, out float level) {
    Slot slot = frame.slots.at[index];
    level = slot.lod_bias + 0.5 * log2(clamp(footprint.area, 1e-30, 1e30));
    vec2 transformed = vec2(dot(slot.u_from_uv, vec3(uv, 1.0)), dot(slot.v_from_uv, vec3(uv, 1.0)));
    // Anisotropic filters are linear, so a texture that asks for another filter keeps it up close.
    bool may_filter = slot.anisotropic_sampler == slot.sampler_index || (slot.anisotropic_sampler != NONE && level > 0.0);
    mat2 axes = transpose(mat2(slot.u_from_uv.xy, slot.v_from_uv.xy)) * footprint.axes;
    may_filter = may_filter && footprint.axes[0] != vec2(0.0);
    vec2 texels = vec2(0.0);
    if (may_filter) {
        vec2 size = vec2(textureSize(BINDLESS_TEXTURE(slot.image, slot.sampler_index), 0));
        texels = vec2(length(axes[0] * size), length(axes[1] * size));
        may_filter = max(texels.x, texels.y) > 1.0;
    }
    if (!may_filter) return sample_bindless(slot.image, slot.sampler_index, transformed, level);
    if (FILTERS_IN_SHADER) return filter_anisotropically(slot, transformed, axes, texels);
    return textureGrad(BINDLESS_TEXTURE(slot.image, slot.anisotropic_sampler), transformed, axes[0], axes[1]);
}

// For a texture that is projected and not mapped. A ray covers `area` of UV space. Filtering stays inside `bounds`, which
// has the lowest and the highest UV, as far as those hold a texel.
vec4 sample_within(uint index, vec2 uv, vec4 bounds, float area) {
    Slot slot = frame.slots.at[index];
    float level = slot.lod_bias + 0.5 * log2(clamp(area, 1e-30, (bounds.z - bounds.x) * (bounds.w - bounds.y) / 4.0));
    vec2 size = vec2(textureSize(BINDLESS_TEXTURE(slot.image, slot.sampler_index), 0));
    vec2 margin = min(0.5 * exp2(ceil(max(level, 0.0))) / size, 0.5 * (bounds.zw - bounds.xy));
    vec3 inside = vec3(clamp(uv, bounds.xy + margin, bounds.zw - margin), 1.0);
    return sample_bindless(slot.image, slot.sampler_index, vec2(dot(slot.u_from_uv, inside), dot(slot.v_from_uv, inside)), level);
}

vec4 read_slot(uint index, Intersection isect, Footprint footprint, out float level) {
    uint set = frame.slots.at[index].uv_set;
    vec3 uv = uv_at(isect, set);
    return sample_slot(index, uv.xy, footprint_in_uv(footprint, isect, set, uv.z), level);
}

// At the sharpest level.
vec4 read_slot(uint index, Intersection isect) {
    Slot slot = frame.slots.at[index];
    vec3 uv = vec3(uv_at(isect, slot.uv_set).xy, 1.0);
    return sample_bindless(slot.image, slot.sampler_index, vec2(dot(slot.u_from_uv, uv), dot(slot.v_from_uv, uv)), -1.0);
}

// NONE if the material has no such texture.
uint find_slot(uint material, uint role) {
    uint first = frame.materials.at[material].first_slot;
    for (uint slot = first; slot < first + frame.materials.at[material].slot_count; slot++) {
        if (frame.slots.at[slot].role == role) return slot;
    }
    return NONE;
}
