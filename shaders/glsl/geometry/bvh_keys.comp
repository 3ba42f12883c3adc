#version 460
// Gives each item a Morton code within the BVH's box, and initialises the root node.
#include "lib/extensions.glsl"
#include "geometry/extent.glsl"
#include "geometry/morton.glsl"
#include "geometry/bvh_job.glsl"

void main() {
    BvhJob job = current_job();
    if (gl_GlobalInvocationID.x == 0u) {
        for (uint index = 0u; index <= MAX_BVH_LEVELS; index++) job.counts.at[index] = uint(index <= 1u);
        job.inner_nodes.at[0] = 0u;
        job.items.at[0] = NONE;
        job.ranges.at[0] = uvec2(0u, job.leaf_count);
    }
    vec3 low = -from_ordered(uvec3(job.extent.at[0], job.extent.at[1], job.extent.at[2]));
    vec3 high = from_ordered(uvec3(job.extent.at[3], job.extent.at[4], job.extent.at[5]));
    float scale = 1.0 / max(max_component(high - low), 1e-30);
    FOR_EACH(index, job.leaf_count) {
        uint item = item_at(job, index);
        Box box = item_box(job, item);
        uvec2 code = morton_code((0.5 * (box.low + box.high) - low) * scale, max_component(box.high - box.low) * scale);
        job.keys.at[index] = uvec4(code, item, 0u);
    }
}
