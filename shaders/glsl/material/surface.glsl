// From a hit to the parameters of its BSDF.
#include "material/curvature.glsl"
#include "material/custom.glsl"
#include "material/decals.glsl"
#include "material/emission.glsl"

vec3 mapped_normal(mat3 axes, vec3 texel, float scale) {
    return normalize_or(axes * ((2.0 * texel - 1.0) * vec3(scale, scale, 1.0)), axes[2]);
}

// A vertex normal further than this from its face's was set that way on purpose.
const float MAX_CARD_COSINE = 0.5;
// Eight bits shorten a unit normal by up to this much.
const float NORMAL_ROUNDING = 0.004;

// Filtering shortens the mean of normals that differ, which tells their variance (Toksvig 2005).
float normal_variance(vec3 texel, uint material, float level) {
    float mean_length = length(2.0 * texel - 1.0) / frame.materials.at[material].normal_length;
    float variance = max(1.0 - NORMAL_ROUNDING - mean_length, 0.0) / max(mean_length, 0.1);
    return saturate(level) * variance * square(frame.materials.at[material].normal_scale);
}

void apply_texture(uint role, vec4 texel, float level, uint index, mat3 axes, inout Surface surface, inout vec2 stretch) {
    if (role == ROLE_BASE_COLOR) {
        surface.base_color *= texel.rgb;
    } else if (role == ROLE_METALLIC_ROUGHNESS) {
        surface.roughness *= texel.g;
        surface.metallic *= texel.b;
    } else if (role == ROLE_NORMAL) {
        surface.normal = mapped_normal(axes, texel.rgb, frame.materials.at[index].normal_scale);
        surface._normal_variance = normal_variance(texel.rgb, index, level);
    } else if (role == ROLE_OCCLUSION) {
        surface.occlusion = mix(1.0, texel.r, frame.materials.at[index].occlusion_strength);
    } else if (role == ROLE_SPECULAR) {
        surface.specular *= texel.a;
    } else if (role == ROLE_SPECULAR_COLOR || role == ROLE_SPECULAR_GLOSSINESS) {
        surface.specular_color *= texel.rgb;
        if (role == ROLE_SPECULAR_GLOSSINESS) surface.roughness = 1.0 - (1.0 - surface.roughness) * texel.a;
    } else if (role == ROLE_TRANSMISSION) {
        surface.transmission *= texel.r;
    } else if (role == ROLE_CLEARCOAT) {
        surface.clearcoat *= texel.r;
    } else if (role == ROLE_CLEARCOAT_ROUGHNESS) {
        surface.clearcoat_roughness *= texel.g;
    } else if (role == ROLE_CLEARCOAT_NORMAL) {
        surface.clearcoat_normal = mapped_normal(axes, texel.rgb, frame.materials.at[index].clearcoat_normal_scale);
    } else if (role == ROLE_SHEEN_COLOR) {
        surface.sheen_color *= texel.rgb;
    } else if (role == ROLE_SHEEN_ROUGHNESS) {
        surface.sheen_roughness *= texel.a;
    } else if (role == ROLE_ANISOTROPY) {
        stretch = mat2(stretch, -stretch.y, stretch.x) * (2.0 * texel.rg - 1.0);
        surface.anisotropy *= texel.b;
    } else if (role == ROLE_IRIDESCENCE) {
        surface.iridescence *= texel.r;
    } else if (role == ROLE_IRIDESCENCE_THICKNESS) {
        vec2 range = frame.materials.at[index].iridescence_thickness;
        surface.iridescence_thickness = mix(range.x, range.y, texel.g);
    } else if (HAS_DIFFUSE_TRANSMISSION && role == ROLE_DIFFUSE_TRANSMISSION) {
        surface.diffuse_transmission *= texel.a;
    } else if (HAS_DIFFUSE_TRANSMISSION && role == ROLE_DIFFUSE_TRANSMISSION_COLOR) {
        surface.diffuse_transmission_color *= texel.rgb;
    }
}

// `is_lighting` is for a ray that gathers light. It reads emission as a light sample does, and does not see terminators.
Surface surface_at(Intersection isect, SurfacePoint point, vec3 direction, Footprint footprint, bool is_lighting) {
    Material material = frame.materials.at[isect.material];
    vec3 normal = smooth_normal(isect, point);
    mat3 axes = mat3(vec3(0.0), vec3(0.0), normal);
    if ((HAS_TEXTURES || HAS_ANISOTROPY) && (material.flags & MATERIAL_NEEDS_TANGENTS) != 0u) {
        axes = tangent_frame(isect, normal, material.normal_slot);
    }
    if (!point.is_front) axes = -axes;
    Footprint emission_footprint = footprint;
    if (is_lighting) emission_footprint = POINT_FOOTPRINT;

    Surface surface = Surface(material.base_color * vertex_color_at(isect).rgb, material.metallic, material.roughness,
        axes[2], emission_at(isect, point, direction, emission_footprint), 1.0, material.ior,
        material.specular, material.specular_color, material.transmission, material.clearcoat,
        material.clearcoat_roughness, axes[2], material.sheen_color, material.sheen_roughness, material.anisotropy,
        vec3(0.0), material.iridescence, material.iridescence_ior, material.iridescence_thickness.y,
        material.diffuse_transmission, material.diffuse_transmission_color, 0.0,
        is_lighting ? 0.0 : depth_below_smooth_surface(isect, point), abs(dot(normal, point.normal)) < MAX_CARD_COSINE);

    // One loop with one fetch keeps the code small, and lets neighbours with other materials fetch together.
    vec2 stretch = material.anisotropy_direction;
    [[dont_unroll]] for (uint i = 0u; HAS_TEXTURES && i < material.slot_count; i++) {
        uint slot = material.first_slot + i, role = frame.slots.at[slot].role;
        if (role >= ROLE_EMISSION) break;
        float level;
        vec4 texel = read_slot(slot, isect, footprint, level);
        apply_texture(role, texel, level, isect.material, axes, surface, stretch);
    }
    surface.anisotropy_direction = axes * vec3(stretch, 0.0);

    if (HAS_CUSTOM_MATERIALS && material.custom != NONE) {
        run_custom_material(material.custom, isect, direction, footprint, surface);
        clamp_surface(surface, point);
    }
    if (is_tinted(isect)) {
        surface.base_color *= frame.tints.at[isect.instance].color;
        surface.diffuse_transmission_color *= frame.tints.at[isect.instance].color;
    }
    if (HAS_GLASS && HAS_EMITTERS && (material.flags & MATERIAL_ADDITIVE) != 0u) surface.base_color = vec3(1.0);
    else if (HAS_DECALS) apply_decals(isect, point, footprint, surface);
    // Bumps too small to see widen the highlight. GGX's α² is about twice their variance.
    if (HAS_TEXTURES && surface._normal_variance > 0.0) {
        surface.roughness = min(sqrt(sqrt(square(square(surface.roughness)) + 2.0 * surface._normal_variance)), 1.0);
    }
    return surface;
}
