#include "lib/math.glsl"

// Estevez and Kulla's 2017 distribution with Neubelt and Pettineo's 2013 visibility, times the incoming cosine.
float sheen_lobe(float outgoing, float incoming, float half_cosine, float roughness) {
    float exponent = 1.0 / square(max(roughness, 0.07));
    float density = (2.0 + exponent) * pow(max(1.0 - square(half_cosine), 1e-12), 0.5 * exponent) / (2.0 * PI);
    return density * incoming / max(4.0 * (incoming + outgoing - incoming * outgoing), 1e-6);
}
