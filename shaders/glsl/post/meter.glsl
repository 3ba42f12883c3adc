// What the two passes of automatic exposure share.
#include "lib/bindless.glsl"
#include "lib/math.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

WRITABLE_ARRAY(Stops, float, 4);
// The mean luminance of each cell of a grid over the picture, and the fraction of it that is not black.
WRITABLE_ARRAY(MeterCells, vec2, 8);

struct MeterJob {
    Stops stops;
    MeterCells cells;
    uint source;
    float adaptation;  // 1 jumps to the new exposure
    float min_stops;
    float max_stops;
    float darkness;       // from 0 to 1: how far dim scenes stay dark
    float dusk;           // from 0 by day to 1 once the sky's sun has set
    float sky_luminance;  // the mean
    uint padding;
};
layout(push_constant, scalar) uniform JobBlock { MeterJob job; };
