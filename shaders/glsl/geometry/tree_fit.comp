#version 460
// Sets the boxes of one level from the level below, rounded outwards on a grid whose step is a power of two.
#include "lib/extensions.glsl"
#include "geometry/tree_job.glsl"

void main() {
    TreeJob job = current_job();
    if (list.step >= job.levels) return;
    uint start = level_start(job, list.step);
    FOR_EACH(index, job.counts.at[1u + list.step]) {
        uint node = start + index, word = node * NODE_WORDS, node_mask = job.words.at[word].w >> 24;
        uvec4 links = job.words.at[word + 1u];
        uint first_leaf = job.most_nodes + (links.y - job.most_nodes * NODE_WORDS) / leaf_words(job);
        Box children[8], whole = EMPTY_BOX;
        [[unroll]] for (uint child = 0u; child < 8u; child++) {
            uint place = links[2u + child / 4u] >> 8u * (child & 3u) & 0xffu;
            uint first = (node_mask >> child & 1u) != 0u ? links.x + bitCount(node_mask & ((1u << child) - 1u))
                : first_leaf + (place & 31u);
            children[child] = EMPTY_BOX;
            if (place != 0u) children[child] = join(job.boxes.at[first], job.boxes.at[first + (place >> 6)]);
            whole = join(whole, children[child]);
        }
        job.boxes.at[node] = whole;

        uvec3 exponents = (floatBitsToUint(max((whole.high - whole.low) / 254.99, 1e-30)) >> 23) + 1u;
        vec3 per_step = uintBitsToFloat((254u - exponents) << 23);
        uvec4 planes[3] = uvec4[3](uvec4(0u), uvec4(0u), uvec4(0u));
        [[unroll]] for (uint child = 0u; child < 8u; child++) {
            uvec3 low = uvec3(clamp(floor((children[child].low - whole.low) * per_step), 0.0, 255.0));
            uvec3 high = uvec3(clamp(ceil((children[child].high - whole.low) * per_step), 0.0, 255.0));
            [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
                planes[axis][child / 4u] |= low[axis] << 8u * (child & 3u);
                planes[axis][2u + child / 4u] |= high[axis] << 8u * (child & 3u);
            }
        }
        uint grid = exponents.x | exponents.y << 8 | exponents.z << 16 | node_mask << 24;
        job.words.at[word] = uvec4(floatBitsToUint(whole.low), grid);
        [[unroll]] for (uint axis = 0u; axis < 3u; axis++) job.words.at[word + 2u + axis] = planes[axis];
    }
}
