#version 460
// Applies morph targets, and then joints, to the vertices of one instance's geometry.
#include "lib/extensions.glsl"
#include "geometry/jobs.glsl"

struct DeformJob {
    Vec3s rest_positions;
    Uvec2s rest_directions;
    Uvec4s influences;  // one set after another: four 16-bit joints, and their weights
    // Where each vertex's entries start, and where the last one's end. Then the entries, in the order of their targets:
    // a target's index, its position delta, and perhaps a normal and a tangent delta.
    Uints deltas;
    WritableVec3s positions;
    WritableUvec2s directions;
    WritableVec3s previous_positions;
    Vec4s joints;   // three rows each
    Floats morphs;  // the weights, up to the last that is not 0
    uint vertex_count;
    uint part_flags;
    uint joint_sets;
    uint joint_count;
    uint morph_count;
    uint target_count;
    uint deltas_per_vertex;
    uint previous;  // the source of the previous position; PREVIOUS_IS_KEPT leaves it alone
};
READ_ONLY_ARRAY(DeformJobs, DeformJob, 8);

// The rows of the vertex's skinning matrix.
mat3x4 blend_joints(DeformJob job, uint vertex) {
    mat3x4 sum = mat3x4(0.0);
    float total = 0.0;
    for (uint set = 0u; set < job.joint_sets; set++) {
        uvec4 bits = job.influences.at[set * job.vertex_count + vertex];
        uvec4 joints = (bits.xxyy >> uvec4(0, 16, 0, 16)) & 0xffffu;
        vec4 weights = vec4(unpackUnorm2x16(bits.z), unpackUnorm2x16(bits.w));
        [[unroll]] for (int index = 0; index < 4; index++) {
            uint row = joints[index] < job.joint_count ? 3u * joints[index] : 0u;
            sum += weights[index] * mat3x4(job.joints.at[row], job.joints.at[row + 1u], job.joints.at[row + 2u]);
            total += weights[index];
        }
    }
    return total > 0.0 ? sum / total : mat3x4(job.joints.at[0], job.joints.at[1], job.joints.at[2]);
}

vec3 delta_at(DeformJob job, uint word) {
    return uintBitsToFloat(uvec3(job.deltas.at[word], job.deltas.at[word + 1u], job.deltas.at[word + 2u]));
}

void apply_morph_targets(DeformJob job, uint vertex, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    uint end = job.deltas.at[vertex + 1u];
    for (uint entry = job.deltas.at[vertex]; entry < end; entry += 1u + 3u * job.deltas_per_vertex) {
        uint target = job.deltas.at[entry];
        if (target >= job.morph_count) break;
        float weight = job.morphs.at[target];
        if (weight == 0.0) continue;
        position += weight * delta_at(job, entry + 1u);
        if (job.deltas_per_vertex == 1u) continue;
        normal += weight * delta_at(job, entry + 4u);
        tangent += weight * delta_at(job, entry + 7u);
    }
}

void main() {
    DeformJob job = DeformJobs(list.jobs).at[gl_WorkGroupID.y];
    bool has_directions = (job.part_flags & PART_NORMALS) != 0u;
    FOR_EACH(vertex, job.vertex_count) {
        uvec2 bits = uvec2(0u);
        if (has_directions) bits = job.rest_directions.at[vertex];
        vec3 rest_normal = unpack_direction(bits.x);
        vec3 rest_tangent = unpack_direction(bits.y);
        vec3 position = job.rest_positions.at[vertex], normal = rest_normal, tangent = rest_tangent;
        uint handedness = bits.y & 1u;

        if (job.morph_count > 0u && job.target_count > 0u) apply_morph_targets(job, vertex, position, normal, tangent);
        if (job.joint_count > 0u) {
            mat3x4 rows = blend_joints(job, vertex);
            mat3 linear = transpose(mat3(rows));
            position = vec4(position, 1.0) * rows;
            normal = cofactors(linear) * normal;
            tangent = linear * tangent;
        }

        if (job.previous == PREVIOUS_IS_OLD) job.previous_positions.at[vertex] = job.positions.at[vertex];
        if (job.previous == PREVIOUS_IS_NEW) job.previous_positions.at[vertex] = position;
        if (job.previous == PREVIOUS_IS_REST) job.previous_positions.at[vertex] = job.rest_positions.at[vertex];
        job.positions.at[vertex] = position;
        if (!has_directions) continue;
        job.directions.at[vertex] =
            uvec2(pack_direction(normalize_or(normal, rest_normal)),
                (pack_direction(normalize_or(tangent, rest_tangent)) & ~1u) | handedness);
    }
}
