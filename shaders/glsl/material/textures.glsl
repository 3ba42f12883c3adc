#include "lib/bindless.glsl"
#include "material/point.glsl"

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
