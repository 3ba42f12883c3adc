// What a pixel's signals are multiplied by in the end, in two words. Square roots keep dark colours precise.
#include "realtime/gbuffer.glsl"

const float MIN_ALBEDO = 1e-3;

struct Albedos {
    vec3 main;   // of SIGNAL_DIFFUSE
    vec3 gloss;  // of SIGNAL_GLOSS
    bool has_forked;      // if not, both are on one surface, and SIGNAL_DIRECT has their sum
    uint gloss_chain_id;  // NO_SIGNAL if there is no gloss
};

// What light is divided by. Black stays black, and marks the signal as absent.
vec3 usable_albedo(vec3 albedo) {
    return is_finite(albedo) && max_component(albedo) > 0.0 ? clamp(albedo, MIN_ALBEDO, 1.0) : vec3(0.0);
}

uint pack_main_albedo(vec3 albedo, bool has_forked, float dither) {
    return pack_fractions(sqrt(albedo), 10u, dither) | uint(has_forked) << 30;
}

uint pack_gloss_albedo(vec3 albedo, uint chain_id, float dither) {
    return pack_fractions(sqrt(albedo), 9u, dither) | short_chain_id(chain_id) << 27;
}

Albedos unpack_albedos(uvec2 bits) {
    vec3 main_root = unpack_fractions(bits.x, 10u), gloss_root = unpack_fractions(bits.y, 9u);
    return Albedos(main_root * main_root, gloss_root * gloss_root, bits.x >> 30 != 0u, bits.y >> 27);
}

uvec2 dim_albedos(uvec2 bits, float factor, float dither) {
    uint main = pack_fractions(sqrt(factor) * unpack_fractions(bits.x, 10u), 10u, dither);
    uint gloss = pack_fractions(sqrt(factor) * unpack_fractions(bits.y, 9u), 9u, dither);
    return uvec2(bitfieldInsert(bits.x, main, 0, 30), bitfieldInsert(bits.y, gloss, 0, 27));
}
