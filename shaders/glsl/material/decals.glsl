// Decals change the surface at a hit, so every ray sees them.
#include "lib/boxes.glsl"
#include "material/interface.glsl"

// A decal fades over this much of its half depth, and of the cosine at which it ends.
const float DECAL_FADE = 0.15;

vec4 decal_texel(uint slot, vec2 uv, float area) {
    return HAS_TEXTURES && slot != NONE ? sample_within(slot, uv, vec4(0.0, 0.0, 1.0, 1.0), area) : vec4(1.0);
}

// A ray covers `area` square metres of the surface.
void apply_decal(Decal decal, SurfacePoint point, float area, inout Surface surface) {
    vec3 local = position_in(decal.space, point.position);
    float cosine = dot(point.normal, normalize(decal.space.rows[2]));
    float alpha = saturate((1.0 - abs(local.z)) / DECAL_FADE) * saturate((cosine - decal.min_cosine) / (DECAL_FADE * (1.0 - decal.min_cosine)));
    if (alpha == 0.0) return;

    Material material = frame.materials.at[decal.material];
    vec2 uv = 0.5 + vec2(0.5, -0.5) * local.xy;
    area *= 0.25 * length(cross(decal.space.rows[0], decal.space.rows[1]));
    vec4 color = vec4(material.base_color, material.alpha) * decal_texel(material.alpha_slot, uv, area);
    alpha *= (material.flags & MATERIAL_MASK) != 0u ? float(color.a >= material.alpha_cutoff) : color.a;
    if (alpha == 0.0) return;

    // The other textures.
    vec3 emission = material.emission, normal = vec3(0.0);
    vec2 roughness_and_metallic = vec2(material.roughness, material.metallic);
    [[dont_unroll]] for (uint slot = material.first_slot; HAS_TEXTURES && slot < material.first_slot + material.slot_count; slot++) {
        uint role = frame.slots.at[slot].role;
        if (role != ROLE_NORMAL && role != ROLE_METALLIC_ROUGHNESS && role != ROLE_EMISSION) continue;
        vec3 texel = decal_texel(slot, uv, area).rgb;
        if (role == ROLE_NORMAL) normal = (2.0 * texel - 1.0) * vec3(material.normal_scale, material.normal_scale, 1.0);
        if (role == ROLE_METALLIC_ROUGHNESS) roughness_and_metallic *= texel.gb;
        if (role == ROLE_EMISSION) emission *= texel;
    }

    float paint = alpha * decal.color_opacity, finish = alpha * decal.roughness_opacity;
    surface.base_color = mix(surface.base_color, color.rgb, paint);
    surface.metallic = mix(surface.metallic, roughness_and_metallic.y, paint);
    surface.transmission *= 1.0 - paint;
    surface.emission = surface.emission * (1.0 - paint) + alpha * emission;
    surface.roughness = mix(surface.roughness, roughness_and_metallic.x, finish);
    surface.specular = mix(surface.specular, material.specular, finish);
    surface._normal_variance *= 1.0 - finish;
    if (normal == vec3(0.0)) return;
    vec3 tangent = normalize_or(cross(decal.space.rows[1], point.normal), vec3(0.0));
    vec3 bitangent = normalize_or(cross(point.normal, decal.space.rows[0]), vec3(0.0));
    // A mirrored box has left-handed axes.
    vec3 across = (normal.x * tangent + normal.y * bitangent) * sign(dot(tangent, decal.space.rows[0]));
    surface.normal = normalize_or(mix(surface.normal, across + normal.z * point.normal, alpha), surface.normal);
}

// The BVH finds decals in no order, so each round takes the four lowest that are left.
void apply_decals(Intersection isect, SurfacePoint point, Footprint footprint, inout Surface surface) {
    uint layers = layers_of(isect.instance), first = 0u;
    uvec4 lowest = uvec4(0u);
    while (lowest.w != NONE) {
        lowest = uvec4(NONE);
        uint node = 0u;
        for (uint index; (index = next_item_at(frame.effects.decal_bvh, node, point.position)) != NONE;) {
            bool is_inside = max_component(abs(position_in(frame.effects.decals.at[index].space, point.position))) < 1.0;
            if (index < first || !is_inside || (frame.effects.decals.at[index].layers & layers) == 0u) continue;
            lowest = min(lowest, max(uvec4(0u, lowest.xyz), index));
        }
        [[dont_unroll]] for (uvec4 left = lowest; left.x != NONE; left = uvec4(left.yzw, NONE)) {
            apply_decal(frame.effects.decals.at[left.x], point, 2.0 * point.area * footprint.area, surface);
        }
        first = lowest.w + 1u;
    }
}
