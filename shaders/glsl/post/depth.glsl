#version 460
// What lies at each pixel's centre, behind glass and blending: how far it has moved on the film, and its depth.
#include "lib/extensions.glsl"
#include "kernels/visible.glsl"
#include "lib/bindless.glsl"
#include "lib/camera.glsl"
#include "lib/film.glsl"
#include "material/motion.glsl"

struct DepthJob {
    Camera previous_camera;
};
READ_ONLY_ARRAY(DepthJobs, DepthJob, 16);

void main() {
    uvec2 pixel = current_pixel();
    if (pixel.x >= frame.size.x || pixel.y >= launch.end_row) return;
    Camera previous = DepthJobs(launch.job).at[0].previous_camera;
    Ray ray = camera_ray(vec2(pixel) + 0.5, vec2(0.0));
    Hit hit = trace_visible(ray, RayOptions(RAY_CAMERA | RAY_SKIPS_LAYERS, 0u, 0.0), true);
    vec2 film = (vec2(pixel) + 0.5) / vec2(frame.size);
    // The sky turns with the camera, but does not move with it.
    vec3 was = position_at(frame.camera, film, 1.0);
    float depth = FAR_AWAY;
    if (hit.instance != NONE) {
        Intersection isect = resolve_hit(hit);
        SurfacePoint point = point_at(isect, ray.direction);
        depth = hit.t * dot(ray.direction, frame.camera.forward);
        vec3 step_back = previous_position(isect, point) - point.position + (frame.camera.position - previous.position);
        was = position_at(frame.camera, film, depth) + step_back;
    }
    imageStore(float_images[launch.target], ivec2(pixel), vec4(film - film_at(previous, was), depth, 0.0));
}
