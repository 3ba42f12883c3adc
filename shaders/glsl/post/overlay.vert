#version 460
#include "lib/extensions.glsl"
#include "post/overlay.glsl"

layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 color;

void main() {
    OverlayVertex vertex = job.vertices.at[gl_VertexIndex];
    uv = vertex.uv;
    color = unpackUnorm4x8(vertex.color);
    gl_Position = vec4(2.0 * vertex.position / job.size - 1.0, 0.0, 1.0);
}
