// The ambient light of `reflect` and `raster`: how much sky the surfaces in view see, and what bounce light they get.
//
// It is kept at the corners of a grid, for each of six directions that a surface may face (McTaggart 2004). A point
// blends the four corners of its tetrahedron on each of two levels, so the light is smooth however noisy a corner is.
#include "lib/grid.glsl"
#include "lib/packing.glsl"

const uint AMBIENT_CORNERS = 8u;
const uint AMBIENT_BUCKET_SLOTS = 8u;
// The key of a corner that stands for the whole view.
const uint WHOLE_VIEW = 1u;
// The brightest lookout's light over the darkest one's, where a corner begins to part and where it has. A probe counts
// for each lookout that it sees, so only what hides one side from the other gives such a contrast.
const vec2 PARTING_CONTRAST = vec2(2.0, 3.0);

struct Corner {
    uint key;  // never 0
    float weight;
};

float ambient_level(vec3 position) {
    return grid_level(position) + uintBitsToFloat(frame.ambient.coarsening.at[0]);
}

// One of the `AMBIENT_CORNERS` around a point, whose `ambient_level` is `level`. Their weights add up to 1.
Corner corner_around(vec3 position, float level, uint index) {
    uint is_coarser = index >> 2, step = index & 3u;
    float size = exp2(floor(level) + float(is_coarser));
    vec3 place = position / size + GRID_OFFSET, inside = fract(place);
    // The tetrahedron's edges run along the axes, in the order of the point's fractions.
    float highest = max_component(inside), lowest = min_component(inside);
    float middle = max(min(inside.x, inside.y), min(max(inside.x, inside.y), inside.z));
    float from = vec4(1.0, highest, middle, lowest)[step], to = vec4(highest, middle, lowest, 0.0)[step];
    uvec3 corner = uvec3(ivec3(floor(place))) + uvec3(greaterThanEqual(inside, vec3(from)));
    float level_weight = is_coarser != 0u ? fract(level) : 1.0 - fract(level);
    return Corner(max(hash_cell(floatBitsToUint(size), corner), WHOLE_VIEW + 1u), (from - to) * level_weight);
}

uint first_ambient_slot(uint key) {
    return (key * 0x9e3779b9u >> 8 & frame.ambient.bucket_mask) * AMBIENT_BUCKET_SLOTS;
}

// NONE if the corner is not in the grid.
uint find_corner(uint key) {
    uint first = first_ambient_slot(key), slot = NONE;
    [[unroll]] for (uint step = 0u; step < AMBIENT_BUCKET_SLOTS; step++) {
        if (frame.ambient.keys.at[first + step] == key) slot = first + step;
    }
    return slot;
}

// The face of a slot that a normal's component along `axis` looks through.
uint ambient_face(uint slot, uint axis, vec3 normal) {
    return slot * AMBIENT_FACES + 2u * axis + uint(normal[axis] < 0.0);
}
