// Owen-scrambled Sobol points, padded two dimensions at a time (Burley 2020).
#include "lib/math.glsl"

// Chris Wellons's lowbias32.
uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x7feb352du;
    x = (x ^ (x >> 15)) * 0x846ca68bu;
    return x ^ (x >> 16);
}

uint hash(uint seed, uint value) {
    return hash(seed ^ (value + 0x9e3779b9u + (seed << 6) + (seed >> 2)));
}

float to_unit_interval(uint bits) {
    return float(bits >> 8) / 16777216.0;
}

// Each bit depends only on lower ones, which is an Owen scramble of the reversed bits (Laine and Karras 2011).
uint permute_upwards(uint x, uint seed) {
    x += seed;
    x ^= x * 0x6c50b47cu;
    x ^= x * 0xb82f1e52u;
    x ^= x * 0xc7afe638u;
    return x ^ (x * 0x8d22f6e6u);
}

// Sobol's second dimension, bits reversed: its matrix is Pascal's triangle modulo 2.
uint reversed_second_dimension(uint index) {
    index ^= (index & 0xaaaaaaaau) >> 1;
    index ^= (index & 0xccccccccu) >> 2;
    index ^= (index & 0xf0f0f0f0u) >> 4;
    index ^= (index & 0xff00ff00u) >> 8;
    return index ^ (index >> 16);
}

// Point `index` of the sequence that `seed` picks.
vec2 sobol_point(uint index, uint seed) {
    uint shuffled = bitfieldReverse(permute_upwards(bitfieldReverse(index), seed));
    uint x = permute_upwards(shuffled, hash(seed + 1u));
    uint y = permute_upwards(reversed_second_dimension(shuffled), hash(seed + 2u));
    return vec2(to_unit_interval(bitfieldReverse(x)), to_unit_interval(bitfieldReverse(y)));
}

struct Sampler {
    uint index;
    uint seed;
};

Sampler start_sampler(uvec2 pixel, uint index, uint seed) {
    return Sampler(index, hash(hash(hash(seed + 1u), pixel.x), pixel.y));
}

// The bits of a 16-bit number, each with a 0 before it.
uint spread_bits(uint x) {
    x = (x | x << 8) & 0x00ff00ffu;
    x = (x | x << 4) & 0x0f0f0f0fu;
    x = (x | x << 2) & 0x33333333u;
    return (x | x << 1) & 0x55555555u;
}

// The pixels of one frame share a sequence in Morton order, which makes their error blue noise (Ahmed and Wonka 2020).
Sampler start_frame_sampler(uvec2 pixel, uint frame_index, uint seed) {
    return Sampler(spread_bits(pixel.x) | spread_bits(pixel.y) << 1, hash(hash(seed + 1u), frame_index));
}

vec2 next_2d(inout Sampler rng) {
    rng.seed = hash(rng.seed + 0x9e3779b9u);
    return sobol_point(rng.index, rng.seed);
}

// Bits that differ for every pixel, sample and dimension, with no stratification.
uint next_bits(inout Sampler rng) {
    rng.seed += 0x632be5abu;
    return hash(rng.seed, rng.index);
}
