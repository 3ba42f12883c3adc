#version 460
// Applies morph targets, then a material's vertex function, and then joints, to the vertices of one geometry.
#include "lib/extensions.glsl"
#include "geometry/jobs.glsl"
#include "material/interface.glsl"
// Defines `void custom_vertex(uint, inout MaterialVertex)`.
#include "generated/vertices.glsl"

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
    Vec2s uvs;  // 0 if there are none
    Uvec2s colors;
    vec4 world_from_object[3];  // rows
    uint material;
    uint custom;  // the material's shader, or NONE if that moves no vertices
    Clock time;
    float reach;  // no vertex moves further
    float nearby;  // a short way, for the size of the mesh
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

vec3 displaced(DeformJob job, inout MaterialVertex at) {
    vec3 rest = at.position;
    custom_vertex(job.custom, at);
    vec3 way = is_finite(at.position) ? at.position - rest : vec3(0.0);
    return rest + way * min(job.reach / max(length(way), 1e-30), 1.0);
}

void apply_vertex_function(DeformJob job, uint vertex, inout vec3 position, inout vec3 normal, inout vec3 tangent) {
    vec2 uv = uvec2(job.uvs) != uvec2(0u) ? job.uvs.at[vertex] : vec2(0.0);
    uvec2 color = (job.part_flags & PART_COLORS) != 0u ? job.colors.at[vertex] : uvec2(NONE);
    normal = (job.part_flags & PART_NORMALS) != 0u ? normalize_or(normal, vec3(0.0, 1.0, 0.0)) : vec3(0.0, 1.0, 0.0);
    MaterialVertex rest = MaterialVertex(position, normal, true, uv, vec4(unpackUnorm2x16(color.x), unpackUnorm2x16(color.y)),
        transpose(mat3x4(job.world_from_object[0], job.world_from_object[1], job.world_from_object[2])),
        job.time.seconds, job.time.looped, frame.materials.at[job.material].params, job.material);

    // The vertex itself, and then a point beside it along each axis of its tangent plane.
    mat3 axes = basis_around(normal), moved = axes;
    [[dont_unroll]] for (int point = -1; point < 2; point++) {
        MaterialVertex at = rest;
        if (point >= 0) at.position += job.nearby * axes[point];
        vec3 found = displaced(job, at);
        if (point >= 0) {
            moved[point] = (found - position) / job.nearby;
            continue;
        }
        position = found;
        normal = at.normal;
        if (!at.derives_normal || at.normal != rest.normal || (job.part_flags & PART_NORMALS) == 0u) return;
    }
    normal = cross(moved[0], moved[1]);
    tangent = moved * (tangent * axes);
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
        if (job.custom != NONE) apply_vertex_function(job, vertex, position, normal, tangent);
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
