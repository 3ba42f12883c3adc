// The surface that a signal belongs to, in 8 bytes.
#include "realtime/signals.glsl"

struct GBuffer {
    float depth;  // along the camera's axis; in a mirror, of the virtual image
    vec3 normal;
    vec3 geometric_normal;
    float roughness;   // 1 for a matte surface
    uint chain_id;     // NO_SIGNAL, SEEN_DIRECTLY, or a hash of the mirrors and glass on the way
    bool has_diffuse;  // whether SIGNAL_DIFFUSE is there
};

const uint NO_SIGNAL = 0u;
const uint SEEN_DIRECTLY = 1u;
const uint CHAIN_IDS = 32u;
const float SKY_DEPTH = 1e15;
// The depth gives up its lowest bits, which makes it this precise.
const float DEPTH_PRECISION = 1.0 / 65536.0;
// From the first roughness to the second, a reflection fades from SIGNAL_GLOSS to SIGNAL_DIFFUSE.
const vec2 MATTE_ROUGHNESS = vec2(0.35, 0.5);
// A rougher reflection is reprojected with its surface, not with its virtual image.
const float MAX_VIRTUAL_MOTION_ROUGHNESS = 0.4;

// Fits a hash into the G-buffer.
uint short_chain_id(uint chain_id) {
    return chain_id <= SEEN_DIRECTLY ? chain_id : SEEN_DIRECTLY + 1u + chain_id % (CHAIN_IDS - SEEN_DIRECTLY - 1u);
}

uvec2 pack_gbuffer(GBuffer gbuffer, float dither) {
    uint depth = floatBitsToUint(gbuffer.depth) + 0x20u & ~0x3fu;
    uint roughness = uint(15.0 * saturate(gbuffer.roughness / MATTE_ROUGHNESS.y) + 0.5);
    uint normals = pack_coarse_direction(gbuffer.normal, dither) | pack_coarse_direction(gbuffer.geometric_normal, NEAREST) << 14;
    return uvec2(depth | uint(gbuffer.has_diffuse) << 5 | short_chain_id(gbuffer.chain_id), normals | roughness << 28);
}

// As this signal sees it.
uint chain_id_in(uvec2 gbuffer, uint signal) {
    return signal == SIGNAL_DIFFUSE && (gbuffer.x & 0x20u) == 0u ? NO_SIGNAL : gbuffer.x & CHAIN_IDS - 1u;
}

GBuffer unpack_gbuffer(uvec2 bits, uint signal) {
    uint steps = bits.y >> 28;
    float roughness = steps == 15u || signal == SIGNAL_DIFFUSE ? 1.0 : float(steps) * (MATTE_ROUGHNESS.y / 15.0);
    return GBuffer(uintBitsToFloat(bits.x & ~0x3fu), unpack_coarse_direction(bits.y), unpack_coarse_direction(bits.y >> 14),
        roughness, chain_id_in(bits, signal), (bits.x & 0x20u) != 0u);
}

GBuffer load_gbuffer(Texels gbuffer, Grid grid, ivec2 texel) {
    return unpack_gbuffer(gbuffer.at[gbuffer_index(grid, texel)], grid.signal);
}

uvec2 pack_motion(vec3 motion) {
    return uvec2(packHalf2x16(motion.xy), packHalf2x16(vec2(motion.z, 0.0)));
}

vec3 unpack_motion(uvec2 bits) {
    return vec3(unpackHalf2x16(bits.x), unpackHalf2x16(bits.y).x);
}
