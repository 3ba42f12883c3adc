#version 460
// Fits the boxes of one level to the level below, quantized outwards on a power-of-two grid.
#include "lib/extensions.glsl"
#include "geometry/bvh_job.glsl"

void main() {
    BvhJob job = current_job();
    if (list.step >= job.levels || job.leaf_count == 0u) return;
    uint start = level_start(job, list.step);
    FOR_EACH(index, job.counts.at[1u + list.step]) {
        uint node_index = job.inner_nodes.at[start + index], word = node_index * NODE_WORDS, link = job.words.at[word].w;
        Box children[8], whole = EMPTY_BOX;
        [[unroll]] for (uint child = 0u; child < 8u; child++) {
            children[child] = EMPTY_BOX;
            if (child < child_count(link)) children[child] = job.boxes.at[first_child(link) + child];
            whole = join(whole, children[child]);
        }
        job.boxes.at[node_index] = whole;

        // The exponent is stored in the corner's low bits, which moves the corner by less than this margin.
        vec3 margin = abs(whole.low) / 16000.0 + 1e-30;
        uvec3 exponents = (floatBitsToUint((whole.high - whole.low + 2.0 * margin) / 254.99) >> 23) + 1u;
        uvec3 grid = floatBitsToUint(whole.low - margin) & ~0x1ffu | exponents;
        vec3 corner = uintBitsToFloat(grid), per_step = uintBitsToFloat((254u - exponents) << 23);
        uvec4 planes[3] = uvec4[3](uvec4(0u), uvec4(0u), uvec4(0u));
        [[unroll]] for (uint child = 0u; child < 8u; child++) {
            uvec3 low = uvec3(clamp(floor((children[child].low - corner) * per_step), 0.0, 255.0));
            uvec3 high = uvec3(clamp(ceil((children[child].high - corner) * per_step), 0.0, 255.0));
            [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
                planes[axis][child / 4u] |= low[axis] << 8u * (child & 3u);
                planes[axis][2u + child / 4u] |= high[axis] << 8u * (child & 3u);
            }
        }
        job.words.at[word] = uvec4(grid, link);
        [[unroll]] for (uint axis = 0u; axis < 3u; axis++) job.words.at[word + 1u + axis] = planes[axis];
    }
}
