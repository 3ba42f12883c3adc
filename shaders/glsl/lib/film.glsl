// Converts between positions on the film and positions relative to the camera.
#include "lib/frame.glsl"

// `film` runs from 0 to 1 across the picture.
vec3 position_at(Camera camera, vec2 film, float depth) {
    vec2 offset = (2.0 * film - 1.0) * camera.half_extent * (camera.is_orthographic != 0u ? 1.0 : depth);
    return depth * camera.forward + offset.x * camera.right - offset.y * camera.up;
}

// Projects a position onto the film. One behind the camera lands far outside it.
vec2 film_at(Camera camera, vec3 position) {
    float depth = camera.is_orthographic != 0u ? 1.0 : dot(position, camera.forward);
    vec2 offset = vec2(dot(position, camera.right), -dot(position, camera.up)) / (depth * camera.half_extent);
    return depth > 0.0 ? clamp(0.5 + 0.5 * offset, -2.0, 3.0) : vec2(-2.0);
}
