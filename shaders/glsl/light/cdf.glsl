// Piecewise-constant distributions. The CDF of `count` bins is stored as `count + 1` rising values from 0 to 1.
#include "lib/frame.glsl"

float bin_probability(Floats cdf, uint start, uint bin) {
    return cdf.at[start + bin + 1u] - cdf.at[start + bin];
}

// Picks a bin, and remaps `u` to [0, 1) within it so that it can be used again.
uint sample_bin(Floats cdf, uint start, uint count, inout float u) {
    uint low = 0u, high = count;
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (cdf.at[start + middle] <= u) low = middle;
        else high = middle;
    }
    u = min((u - cdf.at[start + low]) / bin_probability(cdf, start, low), BELOW_ONE);
    return low;
}
