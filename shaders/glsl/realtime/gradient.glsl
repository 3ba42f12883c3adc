// How diffuse light changes as a normal tilts: the rotational gradient of Ward and Heckbert 1992. It brings back the
// normal maps that a coarse, filtered signal has averaged away.
#include "lib/packing.glsl"

struct Gradient {
    vec3 slope;   // relative to the light
    vec3 normal;  // the mean of those that the light was gathered for
};

const float MAX_SLOPE = 4.0;

// Of the light from one direction.
Gradient gradient_towards(vec3 direction, vec3 normal) {
    float cosine = dot(direction, normal);
    return Gradient(cosine > 0.0 ? (direction - cosine * normal) / max(cosine, 1.0 / MAX_SLOPE) : vec3(0.0), normal);
}

uvec2 pack_gradient(Gradient gradient, float dither) {
    return uvec2(pack_fractions(0.5 + gradient.slope * (0.5 / MAX_SLOPE), 10u, dither), pack_fractions(0.5 + 0.5 * gradient.normal, 10u, dither));
}

Gradient unpack_gradient(uvec2 bits) {
    return Gradient((unpack_fractions(bits.x, 10u) - 0.5) * (2.0 * MAX_SLOPE), 2.0 * unpack_fractions(bits.y, 10u) - 1.0);
}

// A weighted sum. Slopes count by their light too.
struct GradientSum {
    vec4 slope;
    vec4 normal;
};

const GradientSum NO_GRADIENTS = GradientSum(vec4(0.0), vec4(0.0));

void add_gradient(inout GradientSum sum, Gradient gradient, vec3 light, float weight) {
    sum.slope += weight * average(light) * vec4(gradient.slope, 1.0);
    sum.normal += weight * vec4(gradient.normal, 1.0);
}

Gradient mean_gradient(GradientSum sum) {
    return Gradient(sum.slope.xyz / max(sum.slope.w, 1e-30), sum.normal.xyz / max(sum.normal.w, 1e-30));
}

// The factor on the light, for one pixel's normal.
float tilted(Gradient gradient, vec3 normal) {
    return 1.0 + clamp(dot(normal - gradient.normal, gradient.slope), -0.8, 0.8);
}
