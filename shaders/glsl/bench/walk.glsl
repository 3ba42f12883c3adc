#version 460
// The ray walk benchmark: a diffuse path of closest-hit rays under a white sky. Alpha counts the rays.
#include "lib/extensions.glsl"
#include "kernels/accumulate.glsl"
#include "lib/camera.glsl"
#include "trace/tracer.glsl"

const float ALBEDO = 0.7;

vec4 sample_pixel(uvec2 pixel) {
    Sampler rng = start_sampler(pixel, launch.sample_index, frame.seed);
    Ray ray = camera_ray(vec2(pixel) + next_2d(rng), vec2(0.0));
    float throughput = 1.0;
    for (uint bounce = 0u;; bounce++) {
        Hit hit = trace_closest(ray, RayOptions(RAY_CAMERA, 0u, 0.0));
        if (hit.instance == NONE) return vec4(vec3(throughput), bounce + 1u);
        if (bounce == frame.bounces) return vec4(vec3(0.0), bounce + 1u);
        SurfacePoint point = point_at(resolve_hit(hit), ray.direction);
        ray = spawn_ray(point, basis_around(point.normal) * sample_cosine(next_2d(rng)));
        throughput *= ALBEDO;
    }
}
