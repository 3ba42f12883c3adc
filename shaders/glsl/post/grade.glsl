// Colour grading by the tables of a `.cube` file: a curve for each channel, and then a cube.
#include "lib/arrays.glsl"
#include "lib/math.glsl"

struct GradeTable {
    Vec3s entries;
    vec3 low;  // the input of the first entry
    uint size;  // 0 if there is no such table
    vec3 high;
    uint padding;
};
READ_ONLY_ARRAY(GradeTables, GradeTable, 8);

// The entry below `color`, and how far it is from there to the next.
uvec3 grade_cell(GradeTable table, vec3 color, out vec3 inside) {
    vec3 place = clamp((color - table.low) / (table.high - table.low), 0.0, 1.0) * float(table.size - 1u);
    uvec3 cell = min(uvec3(place), table.size - 2u);
    inside = place - vec3(cell);
    return cell;
}

vec3 apply_curves(GradeTable table, vec3 color) {
    vec3 inside;
    uvec3 cell = grade_cell(table, color, inside);
    [[unroll]] for (int channel = 0; channel < 3; channel++) {
        color[channel] = mix(table.entries.at[cell[channel]][channel], table.entries.at[cell[channel] + 1u][channel], inside[channel]);
    }
    return color;
}

// Tetrahedral interpolation, which keeps greys on the cube's diagonal.
vec3 apply_cube(GradeTable table, vec3 color) {
    vec3 inside;
    uvec3 cell = grade_cell(table, color, inside);
    float highest = max_component(inside), lowest = min_component(inside);
    float middle = max(min(inside.x, inside.y), min(max(inside.x, inside.y), inside.z));
    vec4 from = vec4(1.0, highest, middle, lowest), to = vec4(highest, middle, lowest, 0.0);
    color = vec3(0.0);
    [[unroll]] for (int step = 0; step < 4; step++) {
        uvec3 corner = cell + uvec3(greaterThan(inside, vec3(to[step])));
        color += (from[step] - to[step]) * table.entries.at[(corner.z * table.size + corner.y) * table.size + corner.x];
    }
    return color;
}

// From encoded sRGB to the same.
vec3 graded(GradeTables tables, vec3 color) {
    if (tables.at[0].size > 0u) color = apply_curves(tables.at[0], color);
    return tables.at[1].size > 0u ? apply_cube(tables.at[1], color) : color;
}
