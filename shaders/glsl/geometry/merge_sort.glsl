// One pass of a four-way merge sort. Each key finds its rank by binary search in the three other runs, so threads need
// no synchronisation. Keys must differ in their first three words.
#include "lib/arrays.glsl"

bool is_less(uvec4 first, uvec4 second) {
    return first.x != second.x ? first.x < second.x : first.y != second.y ? first.y < second.y : first.z < second.z;
}

// `keys` has room for twice `count`, and the passes go from one half to the other in turn.
void merge_key(WritableUvec4s keys, uint count, uint pass, uint index) {
    uint run = 1u << 2u * pass, source = (pass & 1u) * count, target = count - source;
    uvec4 key = keys.at[source + index];
    uint group = index & ~(4u * run - 1u);
    uvec3 starts = group + ((uvec3(index / run) + uvec3(1, 2, 3)) & 3u) * run, lesser = uvec3(0u);
    for (uint stride = run; stride > 0u; stride >>= 1) {
        [[unroll]] for (int other = 0; other < 3; other++) {
            uint tried = lesser[other] + stride, last = starts[other] + tried - 1u;
            if (tried <= run && last < count && is_less(keys.at[source + last], key)) lesser[other] = tried;
        }
    }
    keys.at[target + group + (index & (run - 1u)) + lesser.x + lesser.y + lesser.z] = key;
}
