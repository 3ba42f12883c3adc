#version 460
// Gives each item its place on a curve through the tree's box, and starts the tree with its root.
#include "lib/extensions.glsl"
#include "geometry/extent.glsl"
#include "geometry/morton.glsl"
#include "geometry/tree_job.glsl"

void main() {
    TreeJob job = current_job();
    if (gl_GlobalInvocationID.x == 0u) {
        for (uint index = 0u; index <= MOST_TREE_LEVELS; index++) job.counts.at[index] = uint(index == 1u);
        job.ranges.at[0] = uvec2(0u, job.leaf_count);
    }
    vec3 low = -from_ordered(uvec3(job.extent.at[0], job.extent.at[1], job.extent.at[2]));
    vec3 high = from_ordered(uvec3(job.extent.at[3], job.extent.at[4], job.extent.at[5]));
    float scale = 1.0 / max(largest(high - low), 1e-30);
    FOR_EACH(item, job.item_count) {
        Box box = item_box(job, item);
        // Empty slots sort last, even behind an item with the same code.
        uvec4 key = uvec4(NONE, NONE, 0x80000000u | item, 0u);
        if (box.low.x <= box.high.x) {
            key.xyz = uvec3(morton_code((0.5 * (box.low + box.high) - low) * scale, largest(box.high - box.low) * scale), item);
        }
        job.keys.at[item] = key;
    }
}
