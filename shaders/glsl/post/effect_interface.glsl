// What a game's post effect may rely on. Fields and functions are added here, and never changed or removed.
#include "lib/bindless.glsl"
#include "lib/clock.glsl"
#include "post/srgb.glsl"

// Private to the functions below.
struct EffectJob {
    vec4 params[4];
    uint source;
    uint target;
    uint radiance;
    uint depth;
    Clock time;
    uint unlit;
    uint surfaces;
};
layout(push_constant, scalar) uniform JobBlock { EffectJob _job; };

struct EffectPixel {
    vec3 color;
    ivec2 pixel;  // from the top left
    ivec2 size;
    vec2 uv;  // from 0 to 1 across the picture
    float time;
    float looped_time;
    vec4 params[4];
};

ivec2 _nearest(ivec2 pixel) {
    return clamp(pixel, ivec2(0), imageSize(byte_images[_job.source]) - 1);
}

// Linear and tone-mapped, from 0 to 1, after any earlier effects.
vec3 color_at(ivec2 pixel) {
    return decode_srgb(imageLoad(byte_images[_job.source], _nearest(pixel)).rgb);
}

// Before exposure and tone mapping.
vec3 radiance_at(ivec2 pixel) {
    vec3 unlit = _job.unlit != ~0u ? imageLoad(float_images[_job.unlit], _nearest(pixel)).rgb : vec3(0.0);
    return imageLoad(float_images[_job.radiance], _nearest(pixel)).rgb + unlit;
}

// In metres along the camera's axis, and 1e30 for the sky.
float depth_at(ivec2 pixel) {
    return imageLoad(float_images[_job.depth], _nearest(pixel)).z;
}

// In world space, on the camera's side, before any normal map. 0 for the sky.
vec3 normal_at(ivec2 pixel) {
    uvec4 surface = imageLoad(uint_images[_job.surfaces], _nearest(pixel));
    return vec3(unpackSnorm2x16(surface.x), unpackSnorm2x16(surface.w).x);
}

// The `Entity::index_u32` of the mesh or sphere, or `~0u` for the sky.
uint entity_at(ivec2 pixel) {
    return imageLoad(uint_images[_job.surfaces], _nearest(pixel)).y;
}
