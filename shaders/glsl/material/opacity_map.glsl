// Decides most alpha tests of a cut-out without reading its vertices or its texture.
//
// A map has a row with the key of the material that it was made for, and then a row for each triangle. That has two
// bits for each cell of a grid over the barycentric coordinates, leaving out those beyond the far edge.
#include "material/intersection.glsl"

// OPACITY_CLEAR or OPACITY_SOLID, or 0 if it takes the whole test.
uint known_opacity(Hit hit) {
    uint instance_flags = frame.instances.at[hit.instance].flags;
    uint part = frame.instances.at[hit.instance].first_part + hit.geometry;
    uvec2 address = frame.parts.at[part].opacity_map;
    if (address == uvec2(0u) || (instance_flags & INSTANCE_TINTED) != 0u) return 0u;

    uvec2 place = uvec2(max(hit.coordinates, 0.0) * float(OPACITY_SIDE));
    uint y = min(place.y, OPACITY_SIDE - 1u), x = min(place.x, OPACITY_SIDE - 1u - y);
    uint cell = y * (2u * OPACITY_SIDE + 1u - y) / 2u + x;
    Uints map = Uints(address);
    uint state = map.at[4u * (hit.primitive + 1u) + cell / 16u] >> 2u * (cell % 16u) & 3u;
    return map.at[0] == frame.materials.at[frame.parts.at[part].material].opacity_key ? state : 0u;
}
