#include "material/point.glsl"

// Where this point of the surface was before the latest changes to the world.
vec3 previous_position(Site site, Point point) {
    if (site.instance >= frame.previous_count) return point.position;
    Instance previous = frame.previous_instances.at[site.instance];
    return linear_part(previous) * point.object_position + translation(previous);
}
