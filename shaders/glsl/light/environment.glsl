// Every environment is an equirectangular map. A constant one has a single texel.
#include "lib/warps.glsl"
#include "light/cdf.glsl"

// `turns` rotates the map about +Y.
vec2 to_equirect(vec3 direction, float turns) {
    float around = direction.xz == vec2(0.0) ? 0.0 : atan(direction.z, direction.x);
    return vec2(fract(around / (2.0 * PI) + 0.5 + turns), atan(length(direction.xz), direction.y) / PI);
}

vec3 from_equirect(float u, float height, float turns) {
    vec2 around = sqrt(max(1.0 - square(height), 0.0)) * on_circle(fract(u - turns));
    return vec3(around.x, height, around.y);
}

// Filtered by hand: devices need not filter 32-bit floats, and 16 bits cannot hold a sun.
vec3 read_equirect(Vec4s texels, uint start, uvec2 size, vec2 uv) {
    vec2 position = uv * vec2(size) - 0.5, lower = floor(position), blend = position - lower;
    uvec2 columns = uvec2(ivec2(lower.x, lower.x + 1.0) + int(size.x)) % size.x;
    uvec2 rows = start + size.x * uvec2(clamp(ivec2(lower.y, lower.y + 1.0), 0, int(size.y) - 1));
    return mix(mix(texels.at[rows.x + columns.x].rgb, texels.at[rows.x + columns.y].rgb, blend.x),
        mix(texels.at[rows.y + columns.x].rgb, texels.at[rows.y + columns.y].rgb, blend.x), blend.y);
}

bool is_constant(Environment map) {
    return map.size == uvec2(1u);
}

// The emulated pipelines of NVIDIA's 580 driver lose values that they have hoisted out of a loop with a trace in it.
// `at_most_one` differs between rays, so nothing that is worked out from this size can be hoisted.
uvec2 unhoisted_size(Environment map, float at_most_one) {
#if defined(TRACER_PIPELINE)
    return map.size + uint(at_most_one > 2.0);
#else
    return map.size;
#endif
}

vec3 environment_radiance(Environment map, vec3 direction) {
    map.size = unhoisted_size(map, direction.y);
    if (is_constant(map)) return map.scale * map.texels.at[0].rgb;
    return map.scale * read_equirect(map.texels, 0u, map.size, to_equirect(direction, map.turns));
}

// The cosine at the top of a row, and how much it drops across the row.
vec2 row_heights(Environment map, uint row) {
    float step = PI / float(map.size.y), middle = step * (float(row) + 0.5);
    // The series keeps the precision that a GPU's sine lacks near 0.
    float half_step = step < 0.1 ? 0.5 * step * (1.0 - square(step) / 24.0) : sin(0.5 * step);
    return vec2(cos(step * float(row)), 2.0 * sin(middle) * half_step);
}

float texel_pdf(Environment map, uvec2 texel) {
    uint stride = map.size.x + 1u;
    float probability = bin_probability(map.cdfs, map.size.y * stride, texel.y) * bin_probability(map.cdfs, texel.y * stride, texel.x);
    return probability * float(map.size.x) / (2.0 * PI * row_heights(map, texel.y).y);
}

float environment_pdf(Environment map, vec3 direction) {
    map.size = unhoisted_size(map, direction.y);
    if (is_constant(map)) return 1.0 / (4.0 * PI);
    return texel_pdf(map, min(uvec2(to_equirect(direction, map.turns) * vec2(map.size)), map.size - 1u));
}

// Picks a texel in proportion to its power, then a direction uniformly within it.
vec3 sample_environment(Environment map, vec2 u, out float pdf) {
    map.size = unhoisted_size(map, u.y);
    pdf = 1.0 / (4.0 * PI);
    if (is_constant(map)) return sample_cone(u, 2.0).xzy;
    uint stride = map.size.x + 1u;
    uint row = sample_bin(map.cdfs, map.size.y * stride, map.size.y, u.y);
    uint column = sample_bin(map.cdfs, row * stride, map.size.x, u.x);
    pdf = texel_pdf(map, uvec2(column, row));
    vec2 heights = row_heights(map, row);
    return from_equirect((float(column) + u.x) / float(map.size.x), max(heights.x - u.y * heights.y, -1.0), map.turns);
}
