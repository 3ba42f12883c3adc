#version 460
// The `path` mode.
#include "lib/extensions.glsl"
#include "kernels/integrator.glsl"
#include "kernels/kernel.glsl"

vec4 sample_pixel(uvec2 pixel) {
    Sequence sequence = start_sequence(pixel, launch.sample_index, frame.seed);
    vec2 film = vec2(pixel) + next_pair(sequence);
    Ray ray = camera_ray(film, frame.camera.aperture > 0.0 ? sample_disc(next_pair(sequence)) : vec2(0.0));
    return vec4(follow_path(ray, sequence, camera_cone(), Scatterer(ray.origin, 0.0), 0u), 1.0);
}
