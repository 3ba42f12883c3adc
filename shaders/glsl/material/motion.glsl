#include "material/point.glsl"

// Where this point of the surface was before the latest changes to the world. What is new has not moved.
vec3 previous_position(Intersection isect, SurfacePoint point) {
    if (isect.instance >= frame.previous_count) return point.position;
    Instance previous = frame.previous_instances.at[isect.instance];
    uint changed = previous.flags ^ frame.instances.at[isect.instance].flags;
    if ((changed & (INSTANCE_SHOWN | INSTANCE_GENERATION)) != 0u) return point.position;
    if ((previous.flags & INSTANCE_BILLBOARD) != 0u && frame.were_billboards_turned_away != 0u) {
        return point.position + translation(previous) - translation(frame.instances.at[isect.instance]);
    }
    vec3 position = point.object_position;
    if ((frame.parts.at[isect.part].flags & PART_POSED) != 0u) {
        Vec3s positions = frame.parts.at[isect.part].previous_positions;
        position = mat3(positions.at[isect.vertices.x], positions.at[isect.vertices.y], positions.at[isect.vertices.z])
            * isect.weights;
    }
    return linear_part(previous) * position + translation(previous);
}
