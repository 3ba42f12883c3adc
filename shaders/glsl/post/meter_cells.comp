#version 460
// Measures the picture for automatic exposure, in cells that are each wide enough to quiet its noise.
#include "lib/extensions.glsl"
#include "post/meter.glsl"

const uint TAPS = 6u;

void main() {
    uvec2 cell = gl_GlobalInvocationID.xy;
    vec2 size = vec2(imageSize(float_images[job.source])), sum = vec2(0.0);
    [[unroll]] for (uint tap = 0u; tap < TAPS * TAPS; tap++) {
        vec2 place = (vec2(cell * TAPS + uvec2(tap % TAPS, tap / TAPS)) + 0.5) / float(METER_GRID * TAPS);
        float value = luminance(imageLoad(float_images[job.source], ivec2(place * size)).rgb);
        sum += vec2(value, value > 0.0);
    }
    job.cells.at[cell.y * METER_GRID + cell.x] = sum / float(TAPS * TAPS);
}
