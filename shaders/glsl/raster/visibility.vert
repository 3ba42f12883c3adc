#version 460
// Draws are not indexed, so the vertex number names the triangle without `gl_PrimitiveID`, which some devices lack.
#include "lib/extensions.glsl"
#include "lib/launch.glsl"

layout(location = 0) flat out uvec3 names;
layout(location = 1) out vec2 weights;
layout(location = 2) out vec3 from_camera;

// Reversed floating-point depth stays precise however near this is.
const float MIN_NEAR = 1e-7;

// Pushes backs away a little, so that a front in the same place wins.
const float BACK_DEPTH_SCALE = 1.0 - 1e-5;

// The backs of other materials are culled.
bool shows_back(uint part, uint primitive, Instance instance) {
    if ((frame.materials.at[frame.parts.at[part].material].flags & MATERIAL_DOUBLE_SIDED) == 0u) return false;
    uvec3 corners = frame.parts.at[part].triangles.at[primitive];
    Vec3s positions = frame.parts.at[part].positions;
    mat3 linear = linear_part(instance);
    vec3 first = positions.at[corners.x];
    vec3 normal = cross(linear * (positions.at[corners.y] - first), linear * (positions.at[corners.z] - first));
    vec3 direction = frame.camera.forward;
    if (frame.camera.is_orthographic == 0u) direction = linear * first + (translation(instance) - frame.camera.position);
    return dot(normal, direction) > 0.0 != ((instance.flags & INSTANCE_MIRRORED) != 0u);
}

void main() {
    uvec2 drawn = Uvec2s(launch.job).at[gl_InstanceIndex];  // the instance and the geometry
    Instance instance = frame.instances.at[drawn.x];
    uint part = instance.first_part + drawn.y;
    uint primitive = uint(gl_VertexIndex) / 3u, corner = uint(gl_VertexIndex) % 3u;
    if ((instance.flags & INSTANCE_MIRRORED) != 0u) corner = 2u - corner;
    vec3 position = frame.parts.at[part].positions.at[frame.parts.at[part].triangles.at[primitive][corner]];
    names = uvec3(drawn, primitive);
    weights = vec2(corner == 1u, corner == 2u);

    Camera camera = frame.camera;
    from_camera = linear_part(instance) * position + (translation(instance) - camera.position);
    vec3 view = from_camera * mat3(camera.right, -camera.up, camera.forward);
    vec2 depth = camera.is_orthographic != 0u ? vec2((camera.far - view.z) / (camera.far - camera.near), 1.0)
        : vec2(max(camera.near, MIN_NEAR), view.z);
    if (shows_back(part, primitive, instance)) depth.x *= BACK_DEPTH_SCALE;
    vec2 shift = (1.0 - 2.0 * launch.jitter) / vec2(frame.size);
    gl_Position = vec4(view.xy / camera.half_extent + shift * depth.y, depth);
}
