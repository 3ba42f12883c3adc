// Sums that many threads add to. They are 64-bit fixed point, so that the order of the threads does not matter.

WRITABLE_ARRAY(FixedSums, uvec2, 8);

// What the high word counts. The low word resolves 4e-9.
const float FIXED_SUM_UNIT = 16.0;

uvec2 to_fixed(float value) {
    float units = clamp(value, 0.0, 1e10) / FIXED_SUM_UNIT;
    return uvec2(fract(units) * 4294967040.0, units);
}

float from_fixed(uvec2 sum) {
    return (float(sum.y) + float(sum.x) / 4294967040.0) * FIXED_SUM_UNIT;
}

void add_to_sum(FixedSums sums, uint index, float value) {
    uvec2 term = to_fixed(value);
    if (term.x != 0u && atomicAdd(sums.at[index].x, term.x) > ~term.x) term.y++;
    if (term.y != 0u) atomicAdd(sums.at[index].y, term.y);
}
