#version 460
// Finds the box around a tree's items.
#include "lib/extensions.glsl"
#include "geometry/extent.glsl"
#include "geometry/tree_job.glsl"

void main() {
    TreeJob job = current_job();
    Box whole = EMPTY_BOX;
    FOR_EACH(index, job.leaf_count) whole = join(whole, item_box(job, item_at(job, index)));
    if (whole.low.x > whole.high.x) return;
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        atomicMax(job.extent.at[axis], to_ordered(-whole.low[axis]));
        atomicMax(job.extent.at[3 + axis], to_ordered(whole.high[axis]));
    }
}
