// The entry point of the kernels that keep a running mean, as a ray generation or a compute shader.
#include "kernels/transparency.glsl"
#include "lib/bindless.glsl"
#include "lib/launch.glsl"

// One sample of one pixel. Each kernel defines it. The colour of unlit surfaces is kept apart, since exposure skips it.
vec4 sample_pixel(uvec2 pixel, inout vec3 unlit);

void add_to_mean(uint image, uvec2 pixel, vec4 value) {
    // The first sample overwrites, so that a reset clears whatever was there.
    if (launch.sample_index > 0u) {
        vec4 mean = imageLoad(float_images[image], ivec2(pixel));
        value = mean + (value - mean) / float(launch.sample_index + 1u);
    }
    imageStore(float_images[image], ivec2(pixel), value);
}

void main() {
    uvec2 pixel = current_pixel();
    if (pixel.x >= frame.size.x || pixel.y >= launch.end_row) return;
    vec3 unlit = vec3(0.0);
    vec4 value = sample_pixel(pixel, unlit);
    if (!is_finite(value.rgb + unlit)) {
        atomicAdd(frame.rejected_samples.at[0], 1u);
        value.rgb = unlit = vec3(0.0);
    }
    add_to_mean(launch.target, pixel, value);
    if (HAS_UNLIT) add_to_mean(launch.unlit_target, pixel, vec4(unlit, 0.0));
    if (IS_TRANSPARENT) add_to_mean(launch.alpha_target, pixel, vec4(1.0 - transparency));
}
