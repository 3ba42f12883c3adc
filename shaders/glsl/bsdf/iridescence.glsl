// A thin film's reflectance, integrated over the spectrum in Fourier space (Belcour and Barla 2017).
#include "bsdf/fresnel.glsl"

// The RGB response to interference, for an optical path difference in nanometres. The paper fits XYZ with Gaussians.
vec3 interference(float path, vec3 shift) {
    const vec3 WEIGHT = vec3(0.8466, 1.0002, 1.0011);
    const vec3 FREQUENCY = vec3(1.6810e-3, 1.7953e-3, 2.2084e-3);
    const vec3 VARIANCE = vec3(4.3278e-9, 9.3046e-9, 6.6121e-9);
    const mat3 RGB_FROM_XYZ = mat3(3.2405, -0.9693, 0.0556, -1.5371, 1.8760, -0.2040, -0.4985, 0.0416, 1.0572);
    float phase = 2.0 * PI * path;
    vec3 xyz = WEIGHT * cos(FREQUENCY * phase + shift) * exp(-VARIANCE * square(phase));
    // X has a second lobe, in the blue.
    xyz.x += 0.1539 * cos(2.2399e-3 * phase + shift.x) * exp(-4.5282e-9 * square(phase));
    // Normalised so that a path difference of 0 gives white.
    return RGB_FROM_XYZ * xyz / (RGB_FROM_XYZ * vec3(1.0));
}

// `base` is the F0 of the layer under the film.
vec3 film_reflectance(float cosine, float film_ior, float thickness, vec3 base) {
    // A film of no thickness must vanish.
    film_ior = mix(1.0, film_ior, smoothstep(0.0, 0.03, thickness));
    float inside = sqrt(max(refracted_cosine_squared(cosine, film_ior), 0.0));
    float top = dielectric_fresnel(cosine, film_ior);
    vec3 amplitude = sqrt(min(base, 0.9999));
    vec3 base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    vec3 contrast = (base_ior - film_ior) / (base_ior + film_ior);
    vec3 bottom = schlick(contrast * contrast, vec3(1.0), inside);

    vec3 round_trip = min(top * bottom, 0.9999);
    vec3 escaping = square(1.0 - top) * bottom / (1.0 - round_trip);
    vec3 shift = PI + mix(vec3(0.0), vec3(PI), lessThan(contrast, vec3(0.0)));
    vec3 reflectance = top + escaping;
    vec3 harmonic = escaping - (1.0 - top);
    [[unroll]] for (int order = 1; order <= 2; order++) {
        harmonic *= sqrt(round_trip);
        reflectance += 2.0 * harmonic * interference(order * 2.0 * film_ior * thickness * inside, order * shift);
    }
    return clamp(reflectance, 0.0, 1.0);
}
