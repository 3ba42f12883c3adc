#version 460
// Copies the film, so that TAA can read any pixel's history while it writes its own.
#include "lib/extensions.glsl"
#include "realtime/taa.glsl"

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(float_images[job.film]);
    if (any(greaterThanEqual(pixel, size))) return;
    vec4 film = imageLoad(float_images[job.film], pixel);
    uint extra = pack_magnitude(film.a, NEAREST) & ~LOCK_MASK | floatBitsToUint(film.a) & LOCK_MASK;
    // Filtering the radiance itself would make bright areas grow.
    job.history.at[index_in(uvec2(size), pixel)] = pack_light(sqrt(sqrt(film.rgb)), extra, NEAREST);
}
