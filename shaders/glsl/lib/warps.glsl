// Maps from the unit square to shapes. Directions are around +Z.
#include "lib/math.glsl"

vec2 on_circle(float turns) {
    // Vulkan bounds the error of sine and cosine only from -π to π.
    float angle = 2.0 * PI * (turns - 0.5);
    return vec2(cos(angle), sin(angle));
}

vec2 sample_disc(vec2 u) {
    return sqrt(u.y) * on_circle(u.x);
}

// The pdf is z / π.
vec3 sample_cosine(vec2 u) {
    return vec3(sample_disc(u), sqrt(1.0 - u.y));
}

// A cone is given by the height of its cap, 1 - cos θ, which stays precise when it is narrow.
vec3 sample_cone(vec2 u, float height) {
    float drop = u.y * height;
    return vec3(sqrt(max(drop * (2.0 - drop), 0.0)) * on_circle(u.x), 1.0 - drop);
}

float cone_pdf(float height) {
    return 1.0 / (2.0 * PI * height);
}

float cone_height(float sine_squared) {
    return sine_squared / (1.0 + sqrt(max(1.0 - sine_squared, 0.0)));
}

// The barycentric coordinates of the second and third vertex (Heitz 2019).
vec2 sample_triangle(vec2 u) {
    return u.y > u.x ? vec2(0.5 * u.x, u.y - 0.5 * u.x) : vec2(u.x - 0.5 * u.y, 0.5 * u.y);
}
