// What the `realtime` kernel hands to the denoiser. A pixel is its emission, which has no noise, plus two signals.
#include "lib/bindless.glsl"
#include "radiance_cache/cells.glsl"

// Diffuse light, or all that is seen through smooth glass.
const uint BASE = 0u;
// Rough specular light, or all that is seen in a polished surface.
const uint GLOSS = 1u;

// The images of one signal. Each signal has its own G-buffer, which for a mirror holds the surface seen in it.
struct Signal {
    uint gbuffer;
    uint previous_gbuffer;
    uint motion;   // the offset to the surface's previous position, divided by its depth
    uint albedo;
    uint light;    // noisy, with `reflection_reach` in alpha; after the filter, clean and divided by the albedo
    uint history;  // the mean, and the mean of the squared length
    uint frames;   // the history's length
    uint anti_lag; // for each tile: how many frames it may keep, and how bright its surroundings are
};

struct RealtimeJob {
    RadianceCache cache;  // only with HAS_RADIANCE_CACHE
    Camera previous_camera;
    uvec2 previous_size;  // 0 if there is no history
    vec2 previous_jitter;
    vec2 jitter;
    Signal signals[2];
    uint emission;  // with the traversal cost in alpha; after composition, the whole pixel
    uint scratch;
    uint scratch_frames;
    uvec2 tiles;   // the two images that hold the tiles' `TileStats`
    uvec2 blocks;
    float max_frames;          // in the denoiser's history
    float max_changed_frames;  // the same, where anti-lag sees a change
    float max_taa_frames;      // in the anti-aliased picture; 0 if there is none
    uint may_have_changed;     // whether the history may hold light that is no longer there
    uint is_still;             // whether this frame shows exactly what the last one did
    uint debug_view;
    uint padding;
};
READ_ONLY_ARRAY(RealtimeJobs, RealtimeJob, 16);

// The surface that a signal belongs to.
struct GBuffer {
    float depth;  // along the camera's axis; in a mirror, of the virtual image
    vec3 normal;
    vec3 geometric_normal;
    float roughness;  // 1 for diffuse light
    uint chain_id;       // NO_SIGNAL, SEEN_DIRECTLY, or a hash of the mirrors and glass on the way
};

const uint NO_SIGNAL = 0u;
const uint SEEN_DIRECTLY = 1u;
const float SKY_DEPTH = 1e15;
const float MIN_ALBEDO = 1e-3;
// A rougher reflection is reprojected with its surface, not with its virtual image.
const float MAX_VIRTUAL_MOTION_ROUGHNESS = 0.4;

void store_gbuffer(uint image, ivec2 pixel, GBuffer gbuffer) {
    uvec2 normals = uvec2(pack_direction(gbuffer.normal), pack_direction(gbuffer.geometric_normal));
    uint kind = (gbuffer.chain_id << 8) | uint(255.0 * saturate(gbuffer.roughness) + 0.5);
    imageStore(uint_images[image], pixel, uvec4(floatBitsToUint(gbuffer.depth), normals, kind));
}

GBuffer load_gbuffer(uint image, ivec2 pixel) {
    uvec4 bits = imageLoad(uint_images[image], pixel);
    float roughness = float(bits.w & 0xffu) / 255.0;
    return GBuffer(uintBitsToFloat(bits.x), unpack_direction(bits.y), unpack_direction(bits.z), roughness, bits.w >> 8);
}
