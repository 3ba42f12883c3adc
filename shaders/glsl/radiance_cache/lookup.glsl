// Which cell of the radiance cache a path's vertex lies in.
#include "path/state.glsl"
#include "radiance_cache/cells.glsl"

// Keeps the cells' borders away from the round coordinates at which levels have their walls and floors.
const float GRID_OFFSET = 0.37;

// What the cache needs to know of a vertex.
struct CacheVertex {
    vec3 position;  // clear of the surface
    vec3 normal;
    vec3 albedo;
    float cell_size;  // 0 where the cache does not apply
};

// A power of two, which grows with the distance from the camera.
float cell_size_at(RadianceCache cache, vec3 position) {
    vec3 offset = position - frame.camera.position;
    // An orthographic camera may stand at any distance, so it is taken to be where one of 50° would see as much.
    if (frame.camera.is_orthographic != 0u) {
        offset += (2.0 * frame.camera.half_extent.y - dot(offset, frame.camera.forward)) * frame.camera.forward;
    }
    float wanted = max(cache.cell_angle * length(offset), 1e-6 * max_component(abs(position)));
    return exp2(round(log2(max(wanted, 1e-20))));
}

// Glass and mirrors look too different from each side to be cached.
CacheVertex cache_vertex(RadianceCache cache, SurfacePoint point, Bsdf bsdf) {
    vec3 albedo = bsdf.diffuse + bsdf.sheen_albedo + bsdf.translucency + bsdf.specular_albedo + bsdf.coat_albedo;
    bool is_cached = has_non_delta_lobes(bsdf) && !(HAS_GLASS && bsdf.glass > 0.0);
    float cell_size = is_cached ? cell_size_at(cache, point.position) : 0.0;
    return CacheVertex(offset_from_surface(point, point.normal), point.normal, albedo, cell_size);
}

// The nearest of the six axis directions, from 1 to 6.
uint face_index(vec3 direction) {
    vec3 size = abs(direction);
    uint axis = size.x > max(size.y, size.z) ? 0u : size.y > size.z ? 1u : 2u;
    return 1u + 2u * axis + uint(direction[axis] < 0.0);
}

// A wall may run through a cell. So a ray looks for the cell's centre, and the way that its blocker faces tells the
// sides apart. In a corner both sides may meet the same blocker first, so a second ray goes on along that. 6 bits.
uint side_of_cell(CacheVertex vertex, vec3 to_center) {
    vec3 origin = vertex.position, normal = vertex.normal;
    uint side = 0u;
    [[dont_unroll]] for (uint leg = 0u; leg < 2u; leg++) {
        to_center += max(0.1 * vertex.cell_size - dot(to_center, normal), 0.0) * normal;
        Ray ray = Ray(origin, 0.0, normalize(to_center), length(to_center));
        Hit hit = trace_closest(ray, ray_options(RAY_BOUNCE | RAY_SKIPS_LAYERS | RAY_SKIPS_OUTLINES, 0u));
        if (hit.instance == NONE) break;
        SurfacePoint blocker = point_at(resolve_hit(hit), ray.direction);
        normal = blocker.normal;
        origin = offset_from_surface(blocker, normal);
        to_center -= hit.t * ray.direction;
        side = side << 3 | face_index(normal);
    }
    return side;
}

// It traces one or two rays.
CellKey cell_key(CacheVertex vertex) {
    vec3 place = vertex.position / vertex.cell_size + GRID_OFFSET;
    vec3 to_center = (0.5 - fract(place)) * vertex.cell_size;
    uint is_below_center = uint(dot(to_center, vertex.normal) > 0.0);
    uint kind = floatBitsToUint(vertex.cell_size) | face_index(vertex.normal) << 7 | is_below_center << 6;
    uvec3 cell = uvec3(ivec3(floor(place)));
    kind |= side_of_cell(vertex, to_center);
    uint bucket = hash(hash(hash(hash(kind), cell.x), cell.y), cell.z);
    uint checksum = hash(hash(hash(hash(cell.z + 1u), cell.y), cell.x), kind);
    return CellKey(bucket % (CACHE_SLOTS / CACHE_BUCKET_SLOTS), max(checksum, 1u));
}

// Whether a path has spread wider than the cell, so that no cell can be made out. `blur` starts at its first rough bounce.
bool hides_cell(RayCone blur, CacheVertex vertex) {
    return vertex.cell_size > 0.0 && blur.width > vertex.cell_size;
}
