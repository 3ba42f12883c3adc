#include "lib/frame.glsl"
#include "lib/warps.glsl"
#include "trace/ray.glsl"

// The ray through `film`, in pixels from the top left, from `lens`, a point in the unit disc.
Ray camera_ray(vec2 film, vec2 lens) {
    Camera camera = frame.camera;
    vec2 offset = (2.0 * film / vec2(frame.size) - 1.0) * camera.half_extent * vec2(1.0, -1.0);
    vec2 start = camera.aperture * lens;
    vec2 slope = -start / camera.focus_distance;
    if (camera.is_orthographic != 0u) start += offset;
    else slope += offset;

    vec3 direction = camera.forward + slope.x * camera.right + slope.y * camera.up;
    float stretch = length(direction);
    vec3 origin = camera.position + start.x * camera.right + start.y * camera.up;
    return Ray(origin, camera.near * stretch, direction / stretch, min(camera.far * stretch, FAR_AWAY));
}

// A ray cone, which selects the texture LOD (Akenine-Möller et al. 2019).
struct RayCone {
    float width;
    float spread;
};

RayCone camera_cone() {
    float size = frame.camera.pixel_size;
    return frame.camera.is_orthographic != 0u ? RayCone(size, 0.0) : RayCone(0.0, size);
}

RayCone advance(RayCone cone, float distance) {
    return RayCone(cone.width + cone.spread * distance, cone.spread);
}
