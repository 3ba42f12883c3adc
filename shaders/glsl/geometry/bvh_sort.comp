#version 460
// One pass of the sort by Morton code.
#include "lib/extensions.glsl"
#include "geometry/bvh_job.glsl"
#include "geometry/merge_sort.glsl"

void main() {
    BvhJob job = current_job();
    FOR_EACH(index, job.leaf_count) merge_key(job.keys, job.leaf_count, list.step, index);
}
