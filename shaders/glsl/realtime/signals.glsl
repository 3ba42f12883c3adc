// What the kernels of `realtime` hand to the denoiser. A pixel is its emission, which has no noise, plus its signals.
//
// Each signal is light divided by an albedo, so that no filter blurs a texture:
//     SIGNAL_DIRECT   straight from the lights, for every pixel
//     SIGNAL_DIFFUSE  bounce light and sky light on wide lobes
//     SIGNAL_GLOSS    the same on narrow lobes, or all the light on the second side of a fork
//     SIGNAL_UNLIT    the unlit colour that those rays find, which skips exposure
// All but the first have one texel for a square of pixels, which take turns to supply it.
#include "lib/packing.glsl"
#include "light_cache/cells.glsl"
#include "light_cache/view.glsl"
#include "realtime/guide.glsl"

WRITABLE_ARRAY(Texels, uvec2, 8);
WRITABLE_ARRAY(Pairs, vec2, 8);
WRITABLE_ARRAY(Distances, float, 4);

// Statistics over a tile or a block of tiles, with which anti-lag compares a frame to the history.
struct TileStats {
    vec4 differences;  // their sum, and the sum of their squared lengths
    vec4 levels;       // the sum of history variances, and its texel count; the sum of light, and its texel count
};
WRITABLE_ARRAY(TileStatsArray, TileStats, 16);

// Where a signal's texels lie among the pixels of one frame.
struct Grid {
    uvec2 pixels;
    uvec2 size;
    uvec2 phase;  // decides whose turn it is
    uint shift;   // the log2 of a texel's side
    uint signal;
};

// Each array has a texel's values in rows. SIGNAL_DIFFUSE's light is followed by as many packed `Gradient`s.
struct Signal {
    Texels gbuffer;  // for each pixel, unless the signal `has_own_gbuffer`, as are the next two
    Texels previous_gbuffer;
    Texels motion;  // the offset to the surface's previous position, divided by its depth
    Texels light;   // noisy, and after the filter clean
    Texels scratch;
    Texels history;
    Texels previous_history;
    TileStatsArray tiles;
    TileStatsArray blocks;
    Pairs anti_lag;  // for each tile: the log2 of the frames that it may keep, and how bright its surroundings are
    Grid grid;
};

// The start of a path at the G-buffer's surface. `bounce_ray.glsl` packs it.
struct BounceRay {
    vec3 origin;
    uint direction;
    uvec2 weight;
    uint cone;
    uint state;
};
WRITABLE_ARRAY(BounceRays, BounceRay, 16);

struct RealtimeJob {
    Guide guide;
    Signal signals[SIGNAL_COUNT];
    Counters albedos;  // two for each pixel, as `albedos.glsl` packs them
    Texels emission;   // after composition, the whole pixel
    Texels unlit;      // only with HAS_UNLIT
    Texels alpha;  // only with IS_TRANSPARENT
    BounceRays rays;   // those of SIGNAL_DIFFUSE, and then those of SIGNAL_GLOSS
    Texels ray_media;  // only with HAS_VOLUMES
    Distances first_distances;  // to each pixel's first surface; only with HAS_PARTICLES
    Restarts restarts;
    Camera previous_camera;
    Grid previous_grids[SIGNAL_COUNT];  // of no size if there is no history
    vec2 previous_jitter;
    vec2 jitter;
    float max_frames;          // in the denoiser's history
    float max_changed_frames;  // the same, where anti-lag sees a change
    float max_taa_frames;      // in the anti-aliased picture; 0 if there is none
    uint may_have_changed;     // whether the history may hold light that is no longer there
    uint still_frames;         // how many frames before this one show exactly the same
    uint frame_index;
    uint lamp_rays;  // the shadow rays of a pixel to lamps and emitters
    uint debug_view;
    uint restart_count;
    uint is_settled;  // whether TAA's history holds nothing that has since gone
};
READ_ONLY_ARRAY(RealtimeJobs, RealtimeJob, 16);

// The extra bits of SIGNAL_DIRECT's noisy light. The others tell which shadow rays got through.
const uint DIRECT_IS_EXACT = 0x8000u;  // whether only those results are left to chance
// The extra bits of the emission, until it is composed.
const uint EMISSION_IS_REACTIVE = 1u;  // whether TAA must keep no history around it

uint index_in(uvec2 size, ivec2 texel) {
    return uint(texel.y) * size.x + uint(texel.x);
}

uint texel_count(Grid grid) {
    return grid.size.x * grid.size.y;
}

// The pixel that supplies a texel. Neighbours are out of step, so that some always meet a thin line.
ivec2 pixel_of(Grid grid, ivec2 texel) {
    uvec2 offset = (grid.phase + uvec2(texel.yx)) & (1u << grid.shift) - 1u;
    return ivec2(min((uvec2(texel) << grid.shift) + offset, grid.pixels - 1u));
}

// Gloss has one, since in a mirror it lies on the surface that is seen there.
bool has_own_gbuffer(Grid grid) {
    return grid.signal >= SIGNAL_GLOSS;
}

// For the G-buffer and for motion.
uint gbuffer_index(Grid grid, ivec2 texel) {
    return has_own_gbuffer(grid) ? index_in(grid.size, texel) : index_in(grid.pixels, pixel_of(grid, texel));
}

// For rounding without bias.
float dither_at(ivec2 texel, uint frame_index) {
    return to_unit_interval(hash(uint(texel.x) + 0x4001u * uint(texel.y) + 0x9e3779b9u * frame_index));
}
