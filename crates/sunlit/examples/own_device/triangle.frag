#version 460
// glslc -O triangle.frag -o triangle.frag.spv

layout(location = 0) out vec4 color;

void main() {
    color = vec4(0.0, 1.0, 0.0, 1.0);
}
