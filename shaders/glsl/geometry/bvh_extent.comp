#version 460
// Finds the box around a BVH's items.
#include "lib/extensions.glsl"
#include "geometry/extent.glsl"
#include "geometry/bvh_job.glsl"

void main() {
    BvhJob job = current_job();
    Box whole = EMPTY_BOX;
    FOR_EACH(index, job.leaf_count) whole = join(whole, item_box(job, item_at(job, index)));
    if (whole.low.x > whole.high.x) return;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        atomicMax(job.extent.at[axis], to_ordered(-whole.low[axis]));
        atomicMax(job.extent.at[3 + axis], to_ordered(whole.high[axis]));
    }
}
