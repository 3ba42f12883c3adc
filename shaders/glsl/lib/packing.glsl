// Compact forms of light, for buffers that a frame reads many times.
//
// They round by integer arithmetic. Some GPUs truncate half floats, which would drain a history of its light.
#include "lib/math.glsl"

// As a `dither`, rounds to the nearest. A random one from 0 to 1 rounds without bias.
const float NEAREST = 0.5;

// A magnitude is a float without a sign in 16 bits: 7 of exponent, and 9 of mantissa. So no exposure is needed.
const uint MIN_MAGNITUDE_BITS = 64u << 23;
const uint DROPPED_BITS = 14u;

uint pack_magnitude(float value, float dither) {
    uint bits = max(floatBitsToUint(min(abs(value), 1e18)), MIN_MAGNITUDE_BITS) - MIN_MAGNITUDE_BITS;
    return (bits + uint(dither * float(1u << DROPPED_BITS))) >> DROPPED_BITS;
}

float unpack_magnitude(uint bits) {
    return uintBitsToFloat((bits << DROPPED_BITS) + MIN_MAGNITUDE_BITS) - uintBitsToFloat(MIN_MAGNITUDE_BITS);
}

uint pack_magnitudes(vec2 values, float dither) {
    return pack_magnitude(values.x, dither) | pack_magnitude(values.y, dither) << 16;
}

vec2 unpack_magnitudes(uint bits) {
    return vec2(unpack_magnitude(bits & 0xffffu), unpack_magnitude(bits >> 16));
}

// Three magnitudes, and 16 `extra` bits.
uvec2 pack_light(vec3 light, uint extra, float dither) {
    return uvec2(pack_magnitudes(light.rg, dither), pack_magnitude(light.b, dither) | extra << 16);
}

uvec2 pack_light(vec4 values) {
    return pack_light(values.rgb, pack_magnitude(values.a, NEAREST), NEAREST);
}

// Alpha is the extra bits, as a magnitude.
vec4 unpack_light(uvec2 bits) {
    return vec4(unpack_magnitudes(bits.x), unpack_magnitudes(bits.y));
}

uint extra_bits(uvec2 light) {
    return light.y >> 16;
}

// Three values from 0 to 1, in `width` bits each.
uint pack_fractions(vec3 values, uint width, float dither) {
    uint top = (1u << width) - 1u;
    uvec3 steps = min(uvec3(max(values, 0.0) * float(top) + dither), top);
    return steps.x | steps.y << width | steps.z << 2u * width;
}

vec3 unpack_fractions(uint bits, uint width) {
    uint top = (1u << width) - 1u;
    return vec3(uvec3(bits, bits >> width, bits >> 2u * width) & top) / float(top);
}

// A direction in 14 bits, to about a degree. The axes are exact.
uint pack_coarse_direction(vec3 direction, float dither) {
    uvec2 steps = min(uvec2(63.0 * to_octahedral(direction) + 63.0 + dither), 126u);
    return steps.x | steps.y << 7;
}

vec3 unpack_coarse_direction(uint bits) {
    return from_octahedral(vec2(uvec2(bits, bits >> 7) & 0x7fu) / 63.0 - 1.0);
}
