#version 460
// Shapes one level: each node cuts its range of sorted keys into eight, where their codes differ most
// (Lauterbach et al. 2009). It halves instead where that is needed to end within the tree's levels.
#include "lib/extensions.glsl"
#include "geometry/morton.glsl"
#include "geometry/tree_job.glsl"

uvec2 code_at(TreeJob job, uint index) {
    return job.keys.at[job.sorted_start + index].xy;
}

// The bit at which a range would be cut, or -1 for its middle.
int cutting_bit(TreeJob job, uvec2 range, bool halves) {
    if (halves || range.y < 2u) return -1;
    return highest_difference(code_at(job, range.x), code_at(job, range.x + range.y - 1u));
}

// How many keys come before the cut.
uint cut(TreeJob job, uvec2 range, int bit) {
    if (bit < 0) return range.y / 2u;
    uint before = 1u;
    for (uint stride = 1u << findMSB(range.y); stride > 0u; stride >>= 1) {
        if (before + stride < range.y && !has_bit(code_at(job, range.x + before + stride - 1u), bit)) before += stride;
    }
    return before;
}

// Returns how many `children` there are.
uint divide(TreeJob job, uvec2 whole, bool halves, out uvec2 children[8]) {
    int bits[8];
    children[0] = whole;
    bits[0] = cutting_bit(job, whole, halves);
    uint count = min(whole.y, 1u);
    for (; count < min(whole.y, 8u); count++) {
        uint chosen = 0u, most_urgent = 0u;
        for (uint child = 0u; child < count; child++) {
            uint keys = children[child].y;
            uint urgency = keys <= job.leaves_per_box ? keys : uint(bits[child] + 1) << 25 | min(keys, 0x1ffffffu);
            if (halves) urgency = keys;
            if (urgency > most_urgent) chosen = child;
            most_urgent = max(urgency, most_urgent);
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

// Puts each child at the corner that it lies towards, so that a ray's octant orders them from front to back.
uvec2[8] at_corners(TreeJob job, uvec2 children[8], uint count) {
    vec3 centers[8], mean = vec3(0.0);
    uvec2 placed[8];
    for (uint child = 0u; child < 8u; child++) {
        placed[child] = uvec2(0u);
        if (child >= count) continue;
        uvec2 range = children[child];
        centers[child] = vec3(morton_cell(code_at(job, range.x)) + morton_cell(code_at(job, range.x + range.y - 1u)));
        mean += centers[child] / float(count);
    }
    uint free_children = (1u << count) - 1u, free_corners = 0xffu;
    while (free_children != 0u) {
        float best = -FAR_AWAY;
        uvec2 pair = uvec2(0u);
        for (uint left = free_children; left != 0u; left &= left - 1u) {
            vec3 offset = centers[findLSB(left)] - mean;
            [[unroll]] for (uint corner = 0u; corner < 8u; corner++) {
                float fit = dot(offset, vec3((uvec3(corner) >> uvec3(2, 1, 0)) & 1u) - 0.5);
                if ((free_corners >> corner & 1u) == 0u || fit <= best) continue;
                best = fit;
                pair = uvec2(findLSB(left), corner);
            }
        }
        placed[pair.y] = children[pair.x];
        free_children ^= 1u << pair.x;
        free_corners ^= 1u << pair.y;
    }
    return placed;
}

void main() {
    TreeJob job = current_job();
    uint level = list.step;
    if (level >= job.levels) return;
    uint start = level_start(job, level), level_count = job.counts.at[1u + level];
    FOR_EACH(index, level_count) {
        uint node = start + index;
        uvec2 range = job.ranges.at[node], children[8];
        uint count = divide(job, range, range.y > 1u << min(3u * (job.levels - 1u - level), 30u), children);
        children = at_corners(job, children, count);

        uint nodes = 0u, leaves = 0u;
        for (uint corner = 0u; corner < 8u; corner++) {
            if (children[corner].y > job.leaves_per_box) nodes++;
            else leaves += children[corner].y;
        }
        uint first_node = start + level_count + atomicAdd(job.counts.at[2u + level], nodes);
        uint first_leaf = atomicAdd(job.counts.at[0], leaves), node_mask = 0u, offset = 0u;
        uvec2 places = uvec2(0u);
        for (uint corner = 0u; corner < 8u; corner++) {
            uvec2 child = children[corner];
            uint place = child.y == 0u ? 0u : ((1u << min(child.y, 3u)) - 1u) << 5 | offset;
            if (child.y > job.leaves_per_box) {
                job.ranges.at[first_node + bitCount(node_mask)] = child;
                node_mask |= 1u << corner;
                place = 0x38u | corner;
            } else {
                for (uint key = child.x; key < child.x + child.y; key++) {
                    job.items.at[first_leaf + offset++] = job.keys.at[job.sorted_start + key].z;
                }
            }
            places[corner / 4u] |= place << 8u * (corner & 3u);
        }
        uint first_word = job.most_nodes * NODE_WORDS + first_leaf * leaf_words(job);
        job.words.at[node * NODE_WORDS] = uvec4(0u, 0u, 0u, node_mask << 24);
        job.words.at[node * NODE_WORDS + 1u] = uvec4(first_node, first_word, places);
    }
}
