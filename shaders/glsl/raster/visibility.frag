#version 460
#include "lib/extensions.glsl"
#include "material/coverage.glsl"

layout(location = 0) flat in uvec3 names;
layout(location = 1) in vec2 weights;
layout(location = 2) in vec3 from_camera;
layout(location = 0) out uvec4 visibility;

void main() {
    if (HAS_CUTOUTS) {
        vec3 direction = frame.camera.is_orthographic != 0u ? frame.camera.forward : normalize(from_camera);
        if (coverage(resolve_hit(Hit(0.0, names.x, names.y, names.z, weights)), direction) == 0.0) discard;
    }
    visibility = uvec4(names, 1u);
}
