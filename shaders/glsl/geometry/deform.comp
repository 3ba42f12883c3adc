#version 460
// Applies morph targets, and then joints, to the vertices of one instance's geometry.
#include "lib/extensions.glsl"
#include "geometry/jobs.glsl"

const uint PREVIOUS_IS_OLD = 0u;
const uint PREVIOUS_IS_NEW = 1u;

struct DeformJob {
    Vec3s rest_positions;
    Uvec2s rest_directions;
    Uvec4s influences;  // one set after another: four 16-bit joints, and their weights
    Vec3s deltas;       // one target after another: for each vertex a position, and perhaps a normal and a tangent
    WritableVec3s positions;
    WritableUvec2s directions;
    WritableVec3s previous_positions;
    Vec4s joints;   // three rows each
    Uvec2s morphs;  // the targets in use, each with its weight
    uint vertex_count;
    uint part_flags;
    uint joint_sets;
    uint joint_count;
    uint morph_count;
    uint target_count;
    uint deltas_per_vertex;
    uint previous;  // what becomes the previous position; any other value leaves it alone
};
READ_ONLY_ARRAY(DeformJobs, DeformJob, 8);

// The rows of the vertex's blend of joints.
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

        for (uint index = 0u; index < job.morph_count; index++) {
            uvec2 morph = job.morphs.at[index];
            if (morph.x >= job.target_count) break;
            uint first = (morph.x * job.vertex_count + vertex) * job.deltas_per_vertex;
            float weight = uintBitsToFloat(morph.y);
            position += weight * job.deltas.at[first];
            if (job.deltas_per_vertex == 1u) continue;
            normal += weight * job.deltas.at[first + 1u];
            tangent += weight * job.deltas.at[first + 2u];
        }
        if (job.joint_count > 0u) {
            mat3x4 rows = blend_joints(job, vertex);
            mat3 linear = transpose(mat3(rows));
            position = vec4(position, 1.0) * rows;
            normal = cofactors(linear) * normal;
            tangent = linear * tangent;
        }

        if (job.previous == PREVIOUS_IS_OLD) job.previous_positions.at[vertex] = job.positions.at[vertex];
        if (job.previous == PREVIOUS_IS_NEW) job.previous_positions.at[vertex] = position;
        job.positions.at[vertex] = position;
        if (!has_directions) continue;
        job.directions.at[vertex] =
            uvec2(pack_direction(normalize_or(normal, rest_normal)),
                (pack_direction(normalize_or(tangent, rest_tangent)) & ~1u) | handedness);
    }
}
