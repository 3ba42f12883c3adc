#version 460
// Writes a `VkAccelerationStructureInstanceKHR` for each slot. An empty slot is an inactive instance.
#include "lib/extensions.glsl"
#include "geometry/jobs.glsl"

const uint FORCE_OPAQUE = 4u;
const uint FORCE_NO_OPAQUE = 8u;

void main() {
    WritableUvec4s records = WritableUvec4s(list.jobs);
    FOR_EACH(slot, list.step) {
        Instance instance = list.instances.at[slot];
        bool is_shown = (instance.flags & INSTANCE_SHOWN) != 0u;
        uvec4 about = uvec4(0u);
        if (is_shown) {
            // A mirrored instance sets no flag: rays decide facing in object space.
            Shape shape = list.shapes.at[instance.shape];
            uint hit_group = uint((shape.flags & SHAPE_SPHERE) != 0u);
            uint flags = (shape.flags & SHAPE_ALL_OPAQUE) != 0u ? FORCE_OPAQUE
                : (shape.flags & SHAPE_NONE_OPAQUE) != 0u ? FORCE_NO_OPAQUE : 0u;
            about = uvec4(slot | shape.flags << 24, hit_group | flags << 24, shape.structure);
        }
        [[unroll]] for (uint row = 0u; row < 3u; row++) {
            records.at[4u * slot + row] = floatBitsToUint(is_shown ? instance.world_from_object[row] : mat3x4(1.0)[row]);
        }
        records.at[4u * slot + 3u] = about;
    }
}
