// A view's `Fog`: height fog of one colour, whose density falls exponentially with height. It is not lit, and casts no shadows.
#include "lib/frame.glsl"
#include "trace/ray.glsl"

// Adds the fog's radiance between two distances along `ray`, and attenuates `weight` by its transmittance.
void cross_haze(Ray ray, float from, float to, inout vec3 weight, inout vec3 radiance) {
    Fog fog = frame.fog;
    float span = clamp(to - from, 0.0, 1e12);
    float start = fog.thinning * (ray.origin.y + from * ray.direction.y - fog.base);
    float rise = fog.thinning * ray.direction.y * span;
    // The mean density, as a fraction of the density at the lower end.
    float mean = abs(rise) > 0.01 ? (1.0 - exp(-abs(rise))) / abs(rise) : 1.0 - 0.5 * abs(rise);
    float passed = exp(-fog.density * span * mean * exp(min(-start - min(rise, 0.0), 40.0)));
    radiance += weight * (1.0 - passed) * fog.color;
    weight *= passed;
}
