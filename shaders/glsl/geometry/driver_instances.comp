#version 460
// Writes a `VkAccelerationStructureInstanceKHR` for each shown slot. Lavapipe crashes on inactive instances.
#include "lib/extensions.glsl"
#include "geometry/jobs.glsl"

const uint FORCE_OPAQUE = 4u;
const uint FORCE_NO_OPAQUE = 8u;

void main() {
    WritableUvec4s records = WritableUvec4s(list.jobs);
    FOR_EACH(record, list.step) {
        uint slot = tlas_slot(record);
        Instance instance = tlas_instance(slot);
        Shape shape = list.shapes.at[instance.shape];
        shape.flags = instance_shape_flags(instance, shape);
        uint hit_group = uint((shape.flags & SHAPE_SPHERE) != 0u);
        // A mirrored instance sets no flag: rays decide facing in object space.
        uint flags = (shape.flags & (SHAPE_NONE_OPAQUE | SHAPE_HAS_GAPS)) != 0u ? FORCE_NO_OPAQUE
            : (shape.flags & SHAPE_ALL_OPAQUE) != 0u ? FORCE_OPAQUE : 0u;
        [[unroll]] for (uint row = 0u; row < 3u; row++) {
            records.at[4u * record + row] = floatBitsToUint(instance.world_from_object[row]);
        }
        records.at[4u * record + 3u] = uvec4(slot | shape.flags << 24, hit_group | flags << 24, shape.structure);
    }
}
