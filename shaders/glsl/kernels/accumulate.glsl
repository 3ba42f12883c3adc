// The entry point of every kernel, as a ray generation or a compute shader. It keeps the running mean.
#include "lib/bindless.glsl"
#include "lib/launch.glsl"

// One sample of one pixel. Each kernel defines it.
vec4 sample_pixel(uvec2 pixel);

void main() {
    uvec2 pixel = current_pixel();
    if (pixel.x >= frame.size.x || pixel.y >= launch.end_row) return;
    vec4 value = sample_pixel(pixel);
    if (!is_finite(value.rgb)) {
        atomicAdd(frame.rejected_samples.at[0], 1u);
        value.rgb = vec3(0.0);
    }
    // The first sample overwrites, so that a reset clears whatever was there.
    if (launch.sample_index > 0u) {
        vec4 mean = imageLoad(float_images[launch.target], ivec2(pixel));
        value = mean + (value - mean) / float(launch.sample_index + 1u);
    }
    imageStore(float_images[launch.target], ivec2(pixel), value);
}
