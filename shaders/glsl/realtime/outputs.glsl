// Where the direct pass puts what it has found for its pixel.
#include "realtime/albedos.glsl"
#include "realtime/kernel.glsl"

// The sides of a fork. The main one gets SIGNAL_DIRECT and SIGNAL_DIFFUSE, and the second one gets SIGNAL_GLOSS.
const uint MAIN_SIDE = 0u;
const uint SECOND_SIDE = 1u;

uint pixel_index() {
    return index_in(frame.size, ivec2(current_pixel()));
}

float pixel_dither() {
    return dither_at(ivec2(current_pixel()), launch.sample_index);
}

// Its texel of the coarse signals.
ivec2 coarse_texel() {
    return ivec2(current_pixel() >> job.signals[SIGNAL_DIFFUSE].grid.shift);
}

uint coarse_index() {
    return index_in(job.signals[SIGNAL_DIFFUSE].grid.size, coarse_texel());
}

bool supplies_texel() {
    return pixel_of(job.signals[SIGNAL_DIFFUSE].grid, coarse_texel()) == ivec2(current_pixel());
}

void store_geometry(uint side, GBuffer gbuffer, vec3 motion) {
    if (side == SECOND_SIDE && !supplies_texel()) return;
    uint signal = side == MAIN_SIDE ? SIGNAL_DIRECT : SIGNAL_GLOSS, index = side == MAIN_SIDE ? pixel_index() : coarse_index();
    job.signals[signal].gbuffer.at[index] = pack_gbuffer(gbuffer, pixel_dither());
    job.signals[signal].motion.at[index] = pack_motion(clamp(motion / max(gbuffer.depth, 1e-30), -1e4, 1e4));
}

void store_main_albedo(vec3 albedo, bool has_forked) {
    job.albedos.at[2u * pixel_index()] = pack_main_albedo(albedo, has_forked, pixel_dither());
}

void store_gloss_albedo(vec3 albedo, uint chain_id) {
    job.albedos.at[2u * pixel_index() + 1u] = pack_gloss_albedo(albedo, albedo == vec3(0.0) ? NO_SIGNAL : chain_id, pixel_dither());
}

vec3 demodulated(vec3 radiance, vec3 albedo) {
    return albedo == vec3(0.0) ? albedo : finite_or_black(radiance / albedo);
}
