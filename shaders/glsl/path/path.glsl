#version 460
// The `path` mode.
#include "lib/extensions.glsl"
#include "path/integrator.glsl"
#include "kernels/accumulate.glsl"

vec4 sample_pixel(uvec2 pixel) {
    Sampler rng = start_sampler(pixel, launch.sample_index, frame.seed);
    vec2 film = vec2(pixel) + next_2d(rng);
    Ray ray = camera_ray(film, frame.camera.aperture > 0.0 ? sample_disc(next_2d(rng)) : vec2(0.0));
    return vec4(follow_path(ray, rng, camera_cone(), PreviousVertex(ray.origin, 0.0), 0u), 1.0);
}
