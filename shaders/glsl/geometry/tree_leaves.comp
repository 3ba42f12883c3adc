#version 460
// Writes each leaf, and its box.
#include "lib/extensions.glsl"
#include "geometry/tree_job.glsl"

// The rows of the inverse. Taking out each axis's scale first keeps the determinant within range.
mat3 inverse_rows(mat3 linear) {
    vec3 shrink = 1.0 / vec3(largest(abs(linear[0])), largest(abs(linear[1])), largest(abs(linear[2])));
    mat3 even = mat3(linear[0] * shrink.x, linear[1] * shrink.y, linear[2] * shrink.z), rows = cofactors(even);
    shrink /= dot(even[0], rows[0]);
    return mat3(rows[0] * shrink.x, rows[1] * shrink.y, rows[2] * shrink.z);
}

void main() {
    TreeJob job = current_job();
    FOR_EACH(cell, job.counts.at[0]) {
        uint item = job.items.at[cell], word = cell * CELL_WORDS;
        if (item == NONE) continue;
        if (job.geometry_count > 0u) {
            uvec4 corners[3] = triangle_leaf(job, item);
            [[unroll]] for (uint at = 0u; at < 4u; at++) job.words.at[word + at] = corners[min(at, 2u)];
            job.boxes.at[cell] = triangle_box(corners);
            continue;
        }
        Instance instance = list.instances.at[item];
        Shape shape = list.shapes.at[instance.shape];
        mat3 rows = inverse_rows(linear_part(instance));
        [[unroll]] for (uint row = 0u; row < 3u; row++) {
            job.words.at[word + row] = floatBitsToUint(vec4(rows[row], instance.world_from_object[row].w));
        }
        job.words.at[word + 3u] = uvec4(shape.structure, item, shape.flags);
        job.boxes.at[cell] = instance_box(instance, shape);
    }
}
