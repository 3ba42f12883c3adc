// KHR_materials_dispersion. Light that meets such glass goes on with one wavelength, given by its place from 0 to 1.
#include "material/intersection.glsl"

const float WHITE_LIGHT = -1.0;

bool disperses(Intersection isect) {
    return HAS_DISPERSION && has_flag(isect, MATERIAL_VOLUME) && frame.materials.at[isect.material].dispersion > 0.0;
}

// The colour of that wavelength. Its mean over the spectrum is white.
vec3 spectral_color(float place) {
    float centered = 2.0 * place - 1.0;
    return vec3(4.0 * max(centered, 0.0), 2.0 * (1.0 - abs(centered)), 4.0 * max(-centered, 0.0));
}

// Cauchy's equation, through the index at 588 nm and the Abbe number, as the extension gives it.
float dispersed_ior(float ior, Intersection isect, float place) {
    if (!disperses(isect) || place == WHITE_LIGHT) return ior;
    float nanometres = mix(440.0, 660.0, place);
    float inverse_abbe = frame.materials.at[isect.material].dispersion / 20.0;
    return max(ior + (ior - 1.0) * inverse_abbe * (523655.0 / square(nanometres) - 1.5168), 1.0);
}
