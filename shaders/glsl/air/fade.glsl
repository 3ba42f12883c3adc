// A view's `Fade`. It is no medium: whatever is seen is mixed with its colour, by that thing's distance from the camera.
#include "lib/frame.glsl"

// For what is seen at `position`: adds the fade's radiance, and attenuates `weight`.
void fade_at(vec3 position, inout vec3 weight, inout vec3 radiance) {
    Fade fade = frame.fog.fade;
    if (fade.strength == 0.0) return;
    float metres = min(distance(position, frame.camera.position), 1e12) - fade.start;
    vec3 lost = clamp(metres * fade.extinction, 0.0, 1e3), gained = clamp(metres * fade.inscattering, 0.0, 1e3);
    if (fade.falloff == FALLOFF_EXPONENTIAL_SQUARED) {
        lost *= lost;
        gained *= gained;
    }
    lost = fade.falloff == FALLOFF_LINEAR ? min(lost, 1.0) : 1.0 - exp(-lost);
    gained = fade.falloff == FALLOFF_LINEAR ? min(gained, 1.0) : 1.0 - exp(-gained);
    radiance += weight * fade.strength * gained * fade.color;
    weight *= 1.0 - fade.strength * lost;
}

// The premultiplied radiance of a layer in the air, once it has faded.
vec3 faded(vec3 position, vec3 radiance, float opacity) {
    vec3 kept = vec3(1.0), gained = vec3(0.0);
    fade_at(position, kept, gained);
    return kept * radiance + opacity * gained;
}
