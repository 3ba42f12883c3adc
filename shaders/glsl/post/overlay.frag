#version 460
#include "lib/extensions.glsl"
#include "lib/bindless.glsl"
#include "post/overlay.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 color;
layout(location = 0) out vec4 painted;

void main() {
    painted = color * sample_bindless(job.image, job.sampler_index, uv, 0.0);
}
