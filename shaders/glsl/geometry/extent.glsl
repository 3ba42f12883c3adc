// Maps floats to integers that sort in the same order, for `atomicMax`. 0 is below all of them.

uint to_ordered(float value) {
    uint bits = floatBitsToUint(value);
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

vec3 from_ordered(uvec3 bits) {
    return uintBitsToFloat(mix(~bits, bits & 0x7fffffffu, greaterThanEqual(bits, uvec3(0x80000000u))));
}
