// The static BLAS holds the triangles of many instances, in world space. Tracers report its hits as hits on those.
#include "trace/ray.glsl"

// An instance that moves or goes leaves its triangles in the driver's BLAS, until that has been built again.
bool has_left_static_blas(uint slot) {
    return slot >= frame.instance_count || (frame.instances.at[slot].flags & INSTANCE_STATIC) == 0u;
}

// For the driver's tracers, whose hits name only the static BLAS's own geometry.
void resolve_static_hit(inout Hit hit, inout bool is_front) {
    if (hit.instance != STATIC_SLOT) return;
    uvec2 source = frame.static_geometries.at[hit.geometry];
    hit.instance = source.x;
    hit.geometry = source.y & ~STATIC_MIRRORED;
    is_front = is_front != ((source.y & STATIC_MIRRORED) != 0u);
}
