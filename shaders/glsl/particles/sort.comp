#version 460
// One pass of the sort that puts neighbouring particles of an emitter side by side.
#include "lib/extensions.glsl"
#include "geometry/merge_sort.glsl"
#include "particles/pass.glsl"

void main() {
    if (gl_GlobalInvocationID.x < job.count) merge_key(job.keys, job.count, job.step, gl_GlobalInvocationID.x);
}
