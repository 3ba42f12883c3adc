#version 460
// One pass of a four-way merge sort. Each key finds its rank by binary search in the three other runs, so threads need
// no synchronisation.
#include "lib/extensions.glsl"
#include "geometry/bvh_job.glsl"

bool is_less(uvec4 first, uvec4 second) {
    return first.x != second.x ? first.x < second.x : first.y != second.y ? first.y < second.y : first.z < second.z;
}

void main() {
    BvhJob job = current_job();
    uint run = 1u << 2u * list.step, source = (list.step & 1u) * job.leaf_count, target = job.leaf_count - source;
    FOR_EACH(index, job.leaf_count) {
        uvec4 key = job.keys.at[source + index];
        uint group = index & ~(4u * run - 1u);
        uvec3 starts = group + ((uvec3(index / run) + uvec3(1, 2, 3)) & 3u) * run, lesser = uvec3(0u);
        for (uint stride = run; stride > 0u; stride >>= 1) {
            [[unroll]] for (int other = 0; other < 3; other++) {
                uint tried = lesser[other] + stride, last = starts[other] + tried - 1u;
                if (tried <= run && last < job.leaf_count && is_less(job.keys.at[source + last], key)) {
                    lesser[other] = tried;
                }
            }
        }
        job.keys.at[target + group + (index & (run - 1u)) + lesser.x + lesser.y + lesser.z] = key;
    }
}
