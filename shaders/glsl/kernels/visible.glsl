// What the kernels share in finding and describing the surface that a ray sees.
#include "kernels/foreground.glsl"
#include "material/media.glsl"
#include "material/surface.glsl"
#include "trace/ordered.glsl"

vec3 aov_value(SurfacePoint point, Surface surface) {
    return frame.aov == AOV_ALBEDO ? surface.base_color : frame.aov == AOV_NORMAL ? surface.normal : point.position;
}

// Where volumes touch, a ray that enters one may leave another.
uint find_left_volume(Media media) {
    return innermost(media) != NONE ? FIND_LEFT_VOLUME : 0u;
}

// The first surface, for a kernel that does not go on through it.
Hit first_surface(Ray ray, RayOptions options, uint find) {
    if (HAS_FOREGROUND && (options.flags & RAY_CAMERA) != 0u) skip_to_foreground(ray);
    Cursor cursor = START_OF_RAY;
    return find_surface(ray, options, find | FIND_FRONT_OVER_BACK, cursor);
}
