// One dispatch works on many meshes or BVHs: a row of threads for each, which strides over that job's items.
#include "lib/frame.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct JobList {
    uvec2 jobs;
    Instances instances;
    Uints shown_slots;
    Shapes shapes;
    uint step;  // a level of a BVH, or a pass of a sort
    uint padding;
};
layout(push_constant, scalar) uniform ListBlock { JobList list; };

#define FOR_EACH(item, count) \
    for (uint item = gl_GlobalInvocationID.x, end = count; item < end; item += gl_NumWorkGroups.x * gl_WorkGroupSize.x)

WRITABLE_ARRAY(WritableVec3s, vec3, 4);
WRITABLE_ARRAY(WritableUvec2s, uvec2, 8);
WRITABLE_ARRAY(WritableUvec4s, uvec4, 16);
