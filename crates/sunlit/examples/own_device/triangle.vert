#version 460
// glslc -O triangle.vert -o triangle.vert.spv

layout(push_constant) uniform Camera { mat4 clip_from_world; };

// It passes through the ball: in front of it on the right, and behind it on the left.
const vec3 CORNERS[3] = {vec3(-2.0, 1.0, -1.5), vec3(1.5, 0.2, 2.0), vec3(1.5, 1.8, 2.0)};

void main() {
    gl_Position = clip_from_world * vec4(CORNERS[gl_VertexIndex], 1.0);
}
