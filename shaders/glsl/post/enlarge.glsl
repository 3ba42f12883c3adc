#include "lib/bindless.glsl"

vec3 load_clamped(uint image, ivec2 texel) {
    return imageLoad(float_images[image], clamp(texel, ivec2(0), imageSize(float_images[image]) - 1)).rgb;
}

// A pixel of `image` upsampled bilinearly to twice its size.
vec3 enlarged(uint image, ivec2 pixel) {
    ivec2 near = pixel >> 1, far = near + 2 * (pixel & 1) - 1;
    return mix(mix(load_clamped(image, near), load_clamped(image, ivec2(far.x, near.y)), 0.25),
        mix(load_clamped(image, ivec2(near.x, far.y)), load_clamped(image, far), 0.25), 0.25);
}
