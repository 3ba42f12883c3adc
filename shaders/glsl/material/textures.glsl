#include "lib/bindless.glsl"
#include "material/point.glsl"

// What a slot's texture does. `role` in the materials crate gives the same numbers.
const uint ROLE_BASE_COLOR = 0u;
const uint ROLE_METALLIC_ROUGHNESS = 1u;
const uint ROLE_NORMAL = 2u;
const uint ROLE_OCCLUSION = 3u;
const uint ROLE_SPECULAR = 4u;
const uint ROLE_SPECULAR_COLOR = 5u;
const uint ROLE_SPECULAR_GLOSSINESS = 6u;
const uint ROLE_TRANSMISSION = 7u;
const uint ROLE_CLEARCOAT = 8u;
const uint ROLE_CLEARCOAT_ROUGHNESS = 9u;
const uint ROLE_CLEARCOAT_NORMAL = 10u;
const uint ROLE_SHEEN_COLOR = 11u;
const uint ROLE_SHEEN_ROUGHNESS = 12u;
const uint ROLE_ANISOTROPY = 13u;
const uint ROLE_IRIDESCENCE = 14u;
const uint ROLE_IRIDESCENCE_THICKNESS = 15u;
// These are read on their own, and come after the others.
const uint ROLE_EMISSION = 16u;
const uint ROLE_CUSTOM_COLOR = 0x100u;
const uint ROLE_CUSTOM_DATA = 0x200u;

// The share of its triangle's doubled area that a ray of this width covers. 0 reads the sharpest level.
float footprint_of(SurfacePoint point, vec3 direction, float width) {
    return square(width) / max(2.0 * point.area * abs(dot(point.normal, direction)), 1e-30);
}

// `uv_footprint` is an area in UV space.
vec4 sample_slot(uint index, vec2 uv, float uv_footprint) {
    Slot slot = frame.slots.at[index];
    float level = slot.lod_bias + 0.5 * log2(clamp(uv_footprint, 1e-30, 1e30));
    vec2 transformed = vec2(dot(slot.u_from_uv, vec3(uv, 1.0)), dot(slot.v_from_uv, vec3(uv, 1.0)));
    return sample_bindless(slot.image, slot.sampler_index, transformed, level);
}

vec4 read_slot(uint index, Intersection isect, float footprint) {
    vec3 uv = uv_at(isect, frame.slots.at[index].uv_set);
    return sample_slot(index, uv.xy, footprint * uv.z);
}
