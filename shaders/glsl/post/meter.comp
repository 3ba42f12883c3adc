#version 460
// Automatic exposure. One workgroup averages a grid of cells, each wide enough to quiet a noisy picture.
#include "lib/extensions.glsl"
#include "lib/bindless.glsl"
#include "lib/math.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

WRITABLE_ARRAY(Stops, float, 4);

struct MeterJob {
    Stops stops;
    uint source;
    float adaptation;  // 1 jumps to the new exposure
};
layout(push_constant, scalar) uniform JobBlock { MeterJob job; };

const uint GRID = 32u;
const uint TAPS = 6u;
const float MIDDLE_GREY = 0.22;
const float CENTRE_WEIGHTING = 10.0;

shared vec2 totals[METER_THREADS];

// The cell's mean luminance, and the share of it that is not black.
vec2 measure_cell(uvec2 cell) {
    vec2 size = vec2(imageSize(float_images[job.source]));
    vec2 sum = vec2(0.0);
    for (uint tap = 0u; tap < TAPS * TAPS; tap++) {
        vec2 place = (vec2(cell * TAPS + uvec2(tap % TAPS, tap / TAPS)) + 0.5) / float(GRID * TAPS);
        float value = luminance(imageLoad(float_images[job.source], ivec2(place * size)).rgb);
        sum += vec2(value, value > 0.0);
    }
    return sum / float(TAPS * TAPS);
}

// The subject is mostly in the middle, and a dim backdrop must not wash it out.
float weight_of_cell(uvec2 cell) {
    vec2 from_middle = (vec2(cell) + 0.5) / float(GRID) - 0.5;
    return exp(-CENTRE_WEIGHTING * dot(from_middle, from_middle));
}

void main() {
    vec2 total = vec2(0.0);
    for (uint cell = gl_LocalInvocationIndex; cell < GRID * GRID; cell += METER_THREADS) {
        uvec2 place = uvec2(cell % GRID, cell / GRID);
        vec2 measured = measure_cell(place);
        // An empty background has no say. Averaging roots keeps both deep shadows and lamps from ruling.
        if (measured.y > 0.0) total += vec2(sqrt(sqrt(measured.x)), 1.0) * measured.y * weight_of_cell(place);
    }
    totals[gl_LocalInvocationIndex] = total;
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;

    for (uint thread = 1u; thread < METER_THREADS; thread++) total += totals[thread];
    float stops = total.x > 0.0 ? clamp(log2(MIDDLE_GREY) - 4.0 * log2(total.x / total.y), -30.0, 30.0) : 0.0;
    job.stops.at[0] = job.adaptation >= 1.0 ? stops : mix(job.stops.at[0], stops, job.adaptation);
}
