// Grids in world space whose cells grow with their distance from the camera, for hash tables (Binder et al. 2019).
#include "lib/frame.glsl"
#include "lib/random.glsl"

// Keeps the cells' borders away from the round coordinates at which levels have their walls and floors.
const float GRID_OFFSET = 0.37;
// A region is this many cells of the radiance cache wide.
const float REGION_CELLS = 2.0;

// The log2 of the width of a cell that spans `frame.cell_angle`.
float grid_level(vec3 position) {
    vec3 offset = position - frame.camera.position;
    // An orthographic camera may stand at any distance, so it is taken to be where one of 50° would see as much.
    if (frame.camera.is_orthographic != 0u) {
        offset += (2.0 * frame.camera.half_extent.y - dot(offset, frame.camera.forward)) * frame.camera.forward;
    }
    return log2(max(max(frame.cell_angle * length(offset), 1e-6 * max_component(abs(position))), 1e-20));
}

// A power of two.
float cell_size_at(vec3 position) {
    return exp2(round(grid_level(position)));
}

// The nearest of the six axis directions, from 1 to 6.
uint face_index(vec3 direction) {
    vec3 size = abs(direction);
    uint axis = size.x > max(size.y, size.z) ? 0u : size.y > size.z ? 1u : 2u;
    return 1u + 2u * axis + uint(direction[axis] < 0.0);
}

uint hash_cell(uint kind, uvec3 cell) {
    return hash(hash(hash(hash(kind), cell.x), cell.y), cell.z);
}

// Names the surfaces around a point that face its way, which are taken to see the same lights. Never 0 or NONE.
uint region_at(vec3 position, vec3 normal) {
    float size = REGION_CELLS * cell_size_at(position);
    uvec3 cell = uvec3(ivec3(floor(position / size + GRID_OFFSET)));
    return clamp(hash_cell(floatBitsToUint(size) | face_index(normal), cell), 1u, NONE - 1u);
}
