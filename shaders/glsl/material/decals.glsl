// Decals change the surface at a hit, so every ray sees them.
#include "lib/boxes.glsl"
#include "material/interface.glsl"

// A decal fades over this much of its half depth, and of the cosine at which it ends.
const float DECAL_FADE = 0.15;

vec4 decal_texel(uint slot, vec2 uv, float area) {
    return HAS_TEXTURES && slot != NONE ? sample_within(slot, uv, vec4(0.0, 0.0, 1.0, 1.0), area) : vec4(1.0);
}

// Under decals that leave less than this, no others are read.
const float MIN_UNCOVERED = 0.002;

// The decals so far, from the top down. Each value is a sum, weighted by how much of each shows.
struct DecalStack {
    vec4 color_and_metallic;
    vec2 roughness_and_specular;
    vec3 emission;
    vec3 bend;  // of the normal
    vec2 uncovered;  // by their paint, and by their finish
};

// A ray covers `area` square metres of the surface, whose shading normal is `under`.
void add_decal(Decal decal, SurfacePoint point, float area, vec3 under, inout DecalStack stack) {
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

    vec2 shown = alpha * vec2(decal.color_opacity, decal.roughness_opacity) * stack.uncovered;
    alpha *= stack.uncovered.x;
    stack.color_and_metallic += shown.x * vec4(color.rgb, roughness_and_metallic.y);
    stack.roughness_and_specular += shown.y * vec2(roughness_and_metallic.x, material.specular);
    stack.emission += alpha * emission;
    stack.uncovered -= shown;
    if (normal == vec3(0.0)) return;
    vec3 tangent = normalize_or(cross(decal.space.rows[1], point.normal), vec3(0.0));
    vec3 bitangent = normalize_or(cross(point.normal, decal.space.rows[0]), vec3(0.0));
    // A mirrored box has left-handed axes.
    vec3 across = (normal.x * tangent + normal.y * bitangent) * sign(dot(tangent, decal.space.rows[0]));
    stack.bend += alpha * (across + normal.z * point.normal - under);
}

// The BVH finds decals in no order, so each round takes the four highest that are left. They are numbered from 1 here.
void apply_decals(Intersection isect, SurfacePoint point, Footprint footprint, inout Surface surface) {
    DecalStack stack = DecalStack(vec4(0.0), vec2(0.0), vec3(0.0), vec3(0.0), vec2(1.0));
    uint layers = layers_of(isect.instance);
    for (uint end = NONE; end > 1u && max(stack.uncovered.x, stack.uncovered.y) > MIN_UNCOVERED;) {
        uvec4 highest = uvec4(0u);
        uint node = 0u;
        for (uint index; (index = next_item_at(frame.effects.decal_bvh, node, point.position)) != NONE;) {
            if (index + 1u >= end || index < highest.w) continue;
            bool is_inside = max_component(abs(position_in(frame.effects.decals.at[index].space, point.position))) < 1.0;
            if (is_inside && (frame.effects.decals.at[index].layers & layers) != 0u) highest = max(highest, min(uvec4(NONE, highest.xyz), index + 1u));
        }
        end = highest.w;
        [[dont_unroll]] for (; highest.x != 0u && max(stack.uncovered.x, stack.uncovered.y) > MIN_UNCOVERED; highest = uvec4(highest.yzw, 0u)) {
            add_decal(frame.effects.decals.at[highest.x - 1u], point, 2.0 * point.area * footprint.area, surface.normal, stack);
        }
    }

    surface.base_color = stack.uncovered.x * surface.base_color + stack.color_and_metallic.rgb;
    surface.metallic = stack.uncovered.x * surface.metallic + stack.color_and_metallic.a;
    surface.transmission *= stack.uncovered.x;
    surface.emission = stack.uncovered.x * surface.emission + stack.emission;
    surface.roughness = stack.uncovered.y * surface.roughness + stack.roughness_and_specular.x;
    surface.specular = stack.uncovered.y * surface.specular + stack.roughness_and_specular.y;
    surface._normal_variance *= stack.uncovered.y;
    if (stack.bend != vec3(0.0)) surface.normal = normalize_or(surface.normal + stack.bend, surface.normal);
}
