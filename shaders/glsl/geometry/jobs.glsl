// One dispatch works on many meshes or BVHs: a row of threads for each, which strides over that job's items.
#include "lib/frame.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct JobList {
    uvec2 jobs;
    Instances instances;
    Uints listed_slots;  // those with an entry of their own in the TLAS
    Shapes shapes;
    uint step;  // a level of a BVH, or a pass of a sort
    uint listed;
    vec3 static_origin;
    uint static_shape;
};
layout(push_constant, scalar) uniform ListBlock { JobList list; };

// The static BLAS comes after the listed slots, if there is one.
uint tlas_slot(uint entry) {
    return entry < list.listed ? list.listed_slots.at[entry] : STATIC_SLOT;
}

Instance tlas_instance(uint slot) {
    if (slot != STATIC_SLOT) return list.instances.at[slot];
    vec3 origin = list.static_origin;
    return Instance(vec4[3](vec4(1, 0, 0, origin.x), vec4(0, 1, 0, origin.y), vec4(0, 0, 1, origin.z)), 0u, list.static_shape, 0u, 0u);
}

#define FOR_EACH(item, count) \
    for (uint item = gl_GlobalInvocationID.x, end = count; item < end; item += gl_NumWorkGroups.x * gl_WorkGroupSize.x)

WRITABLE_ARRAY(WritableUvec2s, uvec2, 8);
