#version 460
// Runs one of the game's post effects.
#include "lib/extensions.glsl"
#include "post/effect_interface.glsl"
// Defines `vec3 called_effect(EffectPixel)`.
#include "generated/effect.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(byte_images[_job.target]);
    if (any(greaterThanEqual(pixel, size))) return;
    vec2 uv = (vec2(pixel) + 0.5) / vec2(size);
    EffectPixel at = EffectPixel(color_at(pixel), pixel, size, uv, _job.time.seconds, _job.time.looped, _job.params);
    imageStore(byte_images[_job.target], pixel, vec4(encode_srgb(called_effect(at)), imageLoad(byte_images[_job.source], pixel).a));
}
