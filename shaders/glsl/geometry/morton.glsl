// Morton codes of 16 levels. Each level has a size bit above its x, y and z bits, which separates large boxes from
// their small neighbours (after Vinkler, Bittner and Havran 2017). The more significant word comes first.

uvec3 spread_byte(uvec3 bits) {
    bits = (bits | bits << 12) & 0x000f000fu;
    bits = (bits | bits << 6) & 0x03030303u;
    return (bits | bits << 3) & 0x11111111u;
}

// `place` and `size` are fractions of the BVH's extent.
uvec2 morton_code(vec3 place, float size) {
    uvec3 cell = uvec3(clamp(place * 65536.0, 0.0, 65535.0));
    // The size bit is set from the first level at which the box is at least half as wide as a grid cell.
    uint is_large = (1u << (findMSB(uint(clamp(size * 65536.0, 0.0, 65535.0))) + 1)) - 1u;
    uvec3 high = spread_byte(cell >> 8) << uvec3(2, 1, 0), low = spread_byte(cell & 0xffu) << uvec3(2, 1, 0);
    return uvec2(high.x | high.y | high.z, low.x | low.y | low.z)
        | spread_byte(uvec3(is_large >> 8, is_large & 0xffu, 0u)).xy << 3;
}

// The highest bit in which two codes differ, or -1.
int highest_difference(uvec2 first, uvec2 second) {
    uvec2 difference = first ^ second;
    return difference.x != 0u ? 32 + findMSB(difference.x) : findMSB(difference.y);
}

bool has_bit(uvec2 code, int bit) {
    return ((bit >= 32 ? code.x : code.y) >> (bit & 31) & 1u) != 0u;
}
