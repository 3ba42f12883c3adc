#version 460
// Frustum culling: adds each instance's visible geometries to their indirect draws.
#include "lib/extensions.glsl"
#include "lib/frame.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

// One for each part.
struct Drawable {
    vec3 center;
    uint draw;  // NONE for what is not rasterized
    vec3 reach;
    uint padding;
};
READ_ONLY_ARRAY(Drawables, Drawable, 16);

struct DrawCommand {
    uint vertex_count;
    uint instance_count;
    uint first_vertex;
    uint first_instance;
};
WRITABLE_ARRAY(DrawCommands, DrawCommand, 16);
WRITABLE_ARRAY(Drawn, uvec2, 8);

struct CullJob {
    Drawables drawables;
    DrawCommands commands;
    Drawn drawn;
    uint instance_count;
    uint row_length;
};
layout(push_constant, scalar) uniform JobBlock { CullJob job; };

// The box is `center` plus or minus the columns of `reach`, relative to the camera and in its axes.
bool touches_frustum(vec3 center, mat3 reach) {
    Camera camera = frame.camera;
    bool is_parallel = camera.is_orthographic != 0u;
    vec2 slope = is_parallel ? vec2(0.0) : camera.half_extent, width = camera.half_extent - slope;
    vec4 planes[6] = vec4[6](vec4(1.0, 0.0, slope.x, width.x), vec4(-1.0, 0.0, slope.x, width.x),
        vec4(0.0, 1.0, slope.y, width.y), vec4(0.0, -1.0, slope.y, width.y), vec4(0.0, 0.0, 1.0, -camera.near),
        vec4(0.0, 0.0, -1.0, camera.far));
    [[unroll]] for (int side = 0; side < 6; side++) {
        vec4 plane = planes[side];
        if (dot(plane.xyz, center) + plane.w + 1.001 * dot(abs(plane.xyz * reach), vec3(1.0)) < 0.0) return false;
    }
    return true;
}

void main() {
    uint slot = gl_GlobalInvocationID.y * job.row_length + gl_GlobalInvocationID.x;
    if (gl_GlobalInvocationID.x >= job.row_length || slot >= job.instance_count) return;
    Instance instance = frame.instances.at[slot];
    if ((instance.flags & INSTANCE_SHOWN) == 0u || is_hidden_from_camera(slot)) return;
    Shape shape = frame.shapes.at[instance.shape];
    mat3 view_from_world = transpose(mat3(frame.camera.right, frame.camera.up, frame.camera.forward));
    mat3 linear = view_from_world * linear_part(instance);
    vec3 origin = view_from_world * (translation(instance) - frame.camera.position);

    for (uint geometry = 0u; geometry < shape.part_count; geometry++) {
        Drawable drawable = job.drawables.at[instance.first_part + geometry];
        if ((shape.flags & SHAPE_POSED) != 0u) drawable = Drawable(shape.center, drawable.draw, shape.reach, 0u);
        mat3 reach = mat3(linear[0] * drawable.reach.x, linear[1] * drawable.reach.y, linear[2] * drawable.reach.z);
        if (drawable.draw == NONE || !touches_frustum(origin + linear * drawable.center, reach)) continue;
        uint place = atomicAdd(job.commands.at[drawable.draw].instance_count, 1u);
        job.drawn.at[job.commands.at[drawable.draw].first_instance + place] = uvec2(slot, geometry);
    }
}
