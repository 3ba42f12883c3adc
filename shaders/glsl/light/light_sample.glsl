#include "material/point.glsl"

struct LightSample {
    vec3 direction;
    vec3 weight;  // radiance over density; black if there is no light
    float pdf;    // in solid angle; 0 for a light that no ray can hit
    bool is_distant;
    vec3 position;  // where the shadow ray ends, unless the light is distant
};

const LightSample NO_LIGHT = LightSample(vec3(0.0, 1.0, 0.0), vec3(0.0), 0.0, true, vec3(0.0));

Ray shadow_ray(vec3 origin, LightSample light) {
    if (light.is_distant) return Ray(origin, 0.0, light.direction, FAR_AWAY);
    vec3 span = light.position - origin;
    vec3 direction = normalize_or(span, light.direction);
    return Ray(origin, 0.0, direction, dot(span, direction) * 0.9999);
}
