#version 460
// Writes each leaf, and its box.
#include "lib/extensions.glsl"
#include "geometry/bvh_job.glsl"

// The rows of the inverse. Taking out each axis's scale first keeps the determinant within range.
mat3 inverse_rows(mat3 linear) {
    vec3 shrink = 1.0 / vec3(max_component(abs(linear[0])), max_component(abs(linear[1])), max_component(abs(linear[2])));
    mat3 even = mat3(linear[0] * shrink.x, linear[1] * shrink.y, linear[2] * shrink.z), rows = cofactors(even);
    shrink /= dot(even[0], rows[0]);
    return mat3(rows[0] * shrink.x, rows[1] * shrink.y, rows[2] * shrink.z);
}

void main() {
    BvhJob job = current_job();
    FOR_EACH(node_index, job.counts.at[0]) {
        uint item = job.items.at[node_index], word = node_index * NODE_WORDS;
        if (item == NONE) continue;
        if (job.geometry_count > 0u) {
            uvec4 corners[3] = triangle_leaf(job, item);
            [[unroll]] for (uint at = 0u; at < 4u; at++) job.words.at[word + at] = corners[min(at, 2u)];
            job.boxes.at[node_index] = triangle_box(corners);
            continue;
        }
        Instance instance = tlas_instance(item);
        Shape shape = list.shapes.at[instance.shape];
        mat3 rows = inverse_rows(linear_part(instance));
        [[unroll]] for (uint row = 0u; row < 3u; row++) {
            job.words.at[word + row] = floatBitsToUint(vec4(rows[row], instance.world_from_object[row].w));
        }
        job.words.at[word + 3u] = uvec4(shape.structure, item == STATIC_SLOT ? 0u : item, instance_shape_flags(instance, shape));
        job.boxes.at[node_index] = instance_box(instance, shape);
    }
}
