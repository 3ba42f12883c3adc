// What the two passes of temporal anti-aliasing (TAA) share.
#include "lib/bindless.glsl"
#include "realtime/signals.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct TaaJob {
    RealtimeJobs realtime;
    Texels colors;
    Texels history;  // a copy of the film: the fourth root of its radiance, with its weight and lock
    uint film;       // alpha holds the accumulated weight, with the lock in its lowest bits
    uint is_sparse;  // whether the history has been copied, and is mostly flat, as unlit colours and alpha are
};
layout(push_constant, scalar) uniform JobBlock { TaaJob job; };

#define shared_job job.realtime.at[0]

// A lock counts the frames for which a pixel's history is trusted to hold something thin.
const uint LOCK_MASK = 7u;
