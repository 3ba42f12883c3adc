#include "material/point.glsl"

// Where this point of the surface was before the latest changes to the world. What is new has not moved.
vec3 previous_position(Site site, Point point) {
    if (site.instance >= frame.previous_count) return point.position;
    Instance previous = frame.previous_instances.at[site.instance];
    uint changed = previous.flags ^ frame.instances.at[site.instance].flags;
    if ((changed & (INSTANCE_SHOWN | INSTANCE_GENERATION)) != 0u) return point.position;
    vec3 position = point.object_position;
    if ((frame.parts.at[site.part].flags & PART_POSED) != 0u) {
        Vec3s positions = frame.parts.at[site.part].previous_positions;
        position = mat3(positions.at[site.vertices.x], positions.at[site.vertices.y], positions.at[site.vertices.z])
            * site.weights;
    }
    return linear_part(previous) * position + translation(previous);
}
