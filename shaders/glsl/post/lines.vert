#version 460
#include "lib/extensions.glsl"
#include "lib/frame.glsl"
#include "post/lines.glsl"
#include "post/srgb.glsl"

layout(location = 0) flat out vec3 color;
layout(location = 1) out vec3 place;  // pixels from the middle times w, w, and the depth

// The clip position, with the depth in z.
vec4 projected(vec3 position) {
    Camera camera = frame.camera;
    vec3 view = (position - camera.position) * mat3(camera.right, -camera.up, camera.forward);
    return vec4(view.xy / camera.half_extent, view.z, camera.is_orthographic != 0u ? 1.0 : view.z);
}

void main() {
    DebugLine line = job.lines.at[gl_VertexIndex / 6];
    int corner = int[6](0, 1, 2, 2, 1, 3)[gl_VertexIndex % 6];
    vec4 start = projected(line.start), end = projected(line.end);
    float near = max(frame.camera.near, 1e-4 * max(start.z, end.z));
    color = encode_srgb(line.color);
    place = vec3(0.0);
    gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
    if (max(start.z, end.z) <= near) return;
    if (start.z < near) start = mix(start, end, (near - start.z) / (end.z - start.z));
    if (end.z < near) end = mix(end, start, (near - end.z) / (start.z - end.z));

    vec2 along = normalize_or(vec3((end.xy / end.w - start.xy / start.w) * job.size, 0.0), vec3(1.0, 0.0, 0.0)).xy;
    vec4 tip = corner < 2 ? start : end;
    float aside = (corner & 1) == 0 ? -REACH * tip.w : REACH * tip.w;
    place = vec3(aside, tip.w, tip.z);
    gl_Position = vec4(tip.xy + 2.0 * aside * vec2(-along.y, along.x) / job.size, 0.5 * tip.w, tip.w);
}
