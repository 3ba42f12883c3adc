#version 460
// Automatic exposure. One workgroup makes a histogram of the cells.
#include "lib/extensions.glsl"
#include "post/meter.glsl"

const float CENTRE_WEIGHTING = 10.0;
const float MIDDLE_GREY = 0.22;

const uint BINS = 256u;
const float BINS_PER_STOP = 4.0;
const float DARKEST_STOP = -32.0;
// Weights are summed as integers, so that the order of threads does not matter.
const float WEIGHT_SCALE = 65536.0;

// The subject is at least as bright as this fraction of the picture's weight.
const float SUBJECT_FRACTION = 0.05;
// What lies this many stops below the subject starts to lose its say, and then has lost it.
const vec2 BACKDROP_STOPS = vec2(7.0, 9.0);

// Of the stops that a scene needs beyond the first few, only a part are given.
const float FULL_STOPS = 3.0;
const float DIM_RESPONSE = 0.4;
// How much darker a scene is shown that a sky lights after sunset.
const float DUSK_STOPS = 2.5;

shared uint histogram[BINS];

// The subject is mostly in the middle.
float weight_of_cell(uvec2 cell) {
    vec2 from_middle = (vec2(cell) + 0.5) / float(METER_GRID) - 0.5;
    return exp(-CENTRE_WEIGHTING * dot(from_middle, from_middle));
}

// Shares the weight between two bins, so that exposure moves smoothly with the light.
void add_to_histogram(float value, float weight) {
    float place = clamp((log2(value) - DARKEST_STOP) * BINS_PER_STOP, 0.0, float(BINS) - 1.001);
    atomicAdd(histogram[uint(place)], uint(WEIGHT_SCALE * weight * (1.0 - fract(place))));
    atomicAdd(histogram[uint(place) + 1u], uint(WEIGHT_SCALE * weight * fract(place)));
}

float stop_of(uint bin) {
    return DARKEST_STOP + float(bin) / BINS_PER_STOP;
}

// The luminance that stands for the picture, or 0 if all of it is black.
float metered_luminance() {
    uint total = 0u;
    for (uint bin = 0u; bin < BINS; bin++) total += histogram[bin];
    if (total == 0u) return 0.0;
    uint subject = BINS;
    for (uint brighter = 0u; float(brighter) < SUBJECT_FRACTION * float(total);) brighter += histogram[--subject];

    // Averaging fourth roots keeps both deep shadows and lamps from ruling.
    vec2 sum = vec2(0.0);
    for (uint bin = 0u; bin < BINS; bin++) {
        float say = 1.0 - smoothstep(BACKDROP_STOPS.x, BACKDROP_STOPS.y, stop_of(subject) - stop_of(bin));
        sum += say * float(histogram[bin]) * vec2(exp2(0.25 * stop_of(bin)), 1.0);
    }
    return square(square(sum.x / sum.y));
}

float stops_for(float metered) {
    float stops = log2(MIDDLE_GREY / metered);
    float dimness = (1.0 - DIM_RESPONSE) * max(stops - FULL_STOPS, 0.0);
    // A picture that is brighter than the sky could make it is lit by lamps.
    float dusk = DUSK_STOPS * job.dusk * saturate(job.sky_luminance / metered);
    return stops - job.darkness * max(dimness, dusk);
}

void main() {
    for (uint bin = gl_LocalInvocationIndex; bin < BINS; bin += METER_THREADS) histogram[bin] = 0u;
    barrier();
    for (uint cell = gl_LocalInvocationIndex; cell < METER_GRID * METER_GRID; cell += METER_THREADS) {
        uvec2 place = uvec2(cell % METER_GRID, cell / METER_GRID);
        vec2 measured = job.cells.at[cell];
        // An empty background has no say.
        if (measured.x > 0.0) add_to_histogram(measured.x, measured.y * weight_of_cell(place));
    }
    barrier();
    if (gl_LocalInvocationIndex != 0u) return;

    float metered = metered_luminance();
    float stops = clamp(metered > 0.0 ? stops_for(metered) : 0.0, job.min_stops, job.max_stops);
    job.stops.at[0] = job.adaptation >= 1.0 ? stops : mix(job.stops.at[0], stops, job.adaptation);
}
