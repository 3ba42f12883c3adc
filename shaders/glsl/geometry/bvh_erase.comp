#version 460
// Empties the leaves of the static BLAS whose instance has left it.
#include "lib/extensions.glsl"
#include "geometry/jobs.glsl"
#include "trace/bvh_layout.glsl"

struct EraseJob {
    WritableUvec4s words;
    Uints leaf_bits;  // one for each node or leaf
    uint node_count;
    uint instance_count;
};
READ_ONLY_ARRAY(EraseJobs, EraseJob, 8);

void main() {
    EraseJob job = EraseJobs(list.jobs).at[0];
    FOR_EACH(node, job.node_count) {
        if ((job.leaf_bits.at[node / 32u] >> node % 32u & 1u) == 0u) continue;
        uint slot = job.words.at[node * NODE_WORDS + 2u].w >> PAIR_SLOT_SHIFT;
        if (slot < job.instance_count && (list.instances.at[slot].flags & INSTANCE_STATIC) != 0u) continue;
        // A ray misses a triangle whose corners coincide.
        [[unroll]] for (uint word = 0u; word < NODE_WORDS; word++) job.words.at[node * NODE_WORDS + word] = uvec4(0u);
    }
}
