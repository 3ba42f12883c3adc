#version 460
// Builds the topology of one level: each node splits its range of sorted keys into eight, at the highest bits where
// their codes differ (Lauterbach et al. 2009). It splits at the median instead where the BVH would get too deep.
#include "lib/extensions.glsl"
#include "geometry/morton.glsl"
#include "geometry/bvh_job.glsl"

uvec2 code_at(BvhJob job, uint index) {
    return job.keys.at[job.sorted_start + index].xy;
}

// The bit at which to split a range, or -1 to split it in the middle.
int cutting_bit(BvhJob job, uvec2 range, bool halves) {
    if (halves || range.y < 2u) return -1;
    return highest_difference(code_at(job, range.x), code_at(job, range.x + range.y - 1u));
}

// The number of keys before the split.
uint cut(BvhJob job, uvec2 range, int bit) {
    if (bit < 0) return range.y / 2u;
    uint before = 1u;
    for (uint stride = 1u << findMSB(range.y); stride > 0u; stride >>= 1) {
        if (before + stride < range.y && !has_bit(code_at(job, range.x + before + stride - 1u), bit)) before += stride;
    }
    return before;
}

// Returns how many `children` there are.
uint divide(BvhJob job, uvec2 whole, bool halves, out uvec2 children[8]) {
    int bits[8];
    children[0] = whole;
    bits[0] = cutting_bit(job, whole, halves);
    uint count = min(whole.y, 1u);
    for (; count < min(whole.y, 8u); count++) {
        uint chosen = 0u, max_priority = 0u;
        for (uint child = 0u; child < count; child++) {
            uint keys = children[child].y;
            uint urgency = keys == 1u ? keys : uint(bits[child] + 1) << 25 | min(keys, 0x1ffffffu);
            if (halves) urgency = keys;
            if (urgency > max_priority) chosen = child;
            max_priority = max(urgency, max_priority);
        }
        uvec2 range = children[chosen];
        uint before = cut(job, range, bits[chosen]);
        children[chosen].y = before;
        children[count] = uvec2(range.x + before, range.y - before);
        bits[chosen] = cutting_bit(job, children[chosen], halves);
        bits[count] = cutting_bit(job, children[count], halves);
    }
    return count;
}

void main() {
    BvhJob job = current_job();
    uint level = list.step;
    if (level >= job.levels) return;
    if (job.leaf_count == 0u) {
        FOR_EACH(word, NODE_WORDS) job.words.at[word] = uvec4(0u);
        return;
    }
    uint start = level_start(job, level), level_count = job.counts.at[1u + level];
    FOR_EACH(index, level_count) {
        uvec2 range = job.ranges.at[start + index], children[8];
        uint count = divide(job, range, range.y > 1u << min(3u * (job.levels - 1u - level), 30u), children);
        uint nodes = 0u;
        for (uint child = 0u; child < count; child++) nodes += uint(children[child].y > 1u);

        uint node = start + level_count + atomicAdd(job.counts.at[2u + level], nodes);
        uint inner_node = atomicAdd(job.counts.at[0], count), leaf_node = inner_node + nodes;
        job.words.at[job.inner_nodes.at[start + index] * NODE_WORDS].w = make_link(inner_node, count, nodes);
        for (uint child = 0u; child < count; child++) {
            if (children[child].y > 1u) {
                job.ranges.at[node] = children[child];
                job.inner_nodes.at[node++] = inner_node;
                job.items.at[inner_node++] = NONE;
            } else {
                job.items.at[leaf_node++] = job.keys.at[job.sorted_start + children[child].x].z;
            }
        }
    }
}
