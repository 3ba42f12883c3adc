#include "lib/math.glsl"

// Schlick 1994.
float schlick_weight(float cosine) {
    float away = saturate(1.0 - cosine);
    return square(square(away)) * away;
}

vec3 schlick(vec3 f0, vec3 f90, float cosine) {
    return mix(f0, f90, schlick_weight(cosine));
}

const float COAT_F0 = 0.04;

float coat_fresnel(float cosine) {
    return mix(COAT_F0, 1.0, schlick_weight(cosine));
}

float f0_from_ior(float eta) {
    return square((eta - 1.0) / (eta + 1.0));
}

// The squared cosine of the refracted ray, negative for total internal reflection. `eta` is the IOR of the far side
// over that of the near side.
float refracted_cosine_squared(float cosine, float eta) {
    return 1.0 - (1.0 - square(cosine)) / square(eta);
}

// The exact reflectance of unpolarised light.
float dielectric_fresnel(float cosine, float eta) {
    float inside_squared = refracted_cosine_squared(cosine, eta);
    if (inside_squared <= 0.0) return 1.0;
    float inside = sqrt(inside_squared);
    float parallel = (eta * cosine - inside) / (eta * cosine + inside);
    float perpendicular = (cosine - eta * inside) / (cosine + eta * inside);
    return 0.5 * (square(parallel) + square(perpendicular));
}
