// The phase function of Henyey and Greenstein 1941. The cosine is between the directions before and after scattering.
#include "lib/warps.glsl"

// It is its own pdf.
float henyey_greenstein(float cosine, float anisotropy) {
    float spread = max(1.0 + anisotropy * (anisotropy - 2.0 * cosine), 1e-6);
    return (1.0 - square(anisotropy)) / (4.0 * PI * spread * sqrt(spread));
}

vec3 sample_henyey_greenstein(vec3 direction, float anisotropy, vec2 u) {
    float g = anisotropy, cosine = 2.0 * u.y - 1.0;
    if (abs(g) > 1e-2) cosine = clamp((1.0 + g * g - square((1.0 - g * g) / (1.0 + g * cosine))) / (2.0 * g), -1.0, 1.0);
    return basis_around(direction) * vec3(sqrt(1.0 - square(cosine)) * on_circle(u.x), cosine);
}
