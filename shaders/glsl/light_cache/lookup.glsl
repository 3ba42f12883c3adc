// Which cell of the radiance cache a path's vertex lies in.
#include "light_cache/cells.glsl"
#include "path/depart.glsl"

// Empty cells are rare, but one path that goes on from there holds up all the threads that run with it.
const float EMPTY_CELL_SURVIVAL = 0.25;
const float MIN_WIDE_ALPHA = 0.25;
const float MIN_DIFFUSE_FRACTION = 0.25;

// What the cache needs to know of a vertex.
struct CacheVertex {
    vec3 position;  // clear of the surface
    vec3 normal;
    vec3 albedo;
    float cell_size;  // 0 where the cache does not apply
    bool is_shiny;    // whether the mean over all directions, which a cell holds, says little of any one
};

// Whether it has a highlight that shows from only a few directions.
bool has_narrow_lobe(Bsdf bsdf) {
    return (bsdf.lobe_probabilities.y > 0.0 && bsdf.alpha.x < MIN_WIDE_ALPHA) || (HAS_CLEARCOAT && bsdf.coat > 0.0);
}

// Glass and mirrors look too different from each side to be cached.
CacheVertex cache_vertex(SurfacePoint point, Bsdf bsdf) {
    vec3 albedo = bsdf.diffuse + bsdf.sheen_albedo + bsdf.translucency + bsdf.specular_albedo + bsdf.coat_albedo;
    bool is_cached = has_non_delta_lobes(bsdf) && !(HAS_GLASS && bsdf.glass > 0.0) && !is_phase_function(bsdf);
    float cell_size = is_cached ? cell_size_at(point.position) : 0.0;
    bool is_shiny = has_narrow_lobe(bsdf) && bsdf.lobe_probabilities.x < MIN_DIFFUSE_FRACTION;
    return CacheVertex(offset_from_surface(point, point.normal), point.normal, albedo, cell_size, is_shiny);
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
    uint bucket = hash_cell(kind, cell);
    uint checksum = hash_cell(cell.z + 1u, uvec3(cell.yx, kind));
    return CellKey(bucket % (CACHE_SLOTS / CACHE_BUCKET_SLOTS), max(checksum, 1u));
}

// Ends the path if the cell knows what it would go on to find, and returns that. `throughput` is the one with which it
// reached the vertex.
vec3 end_in_cell(RadianceCache cache, CellKey key, CacheVertex vertex, vec3 throughput, inout Path path) {
    vec3 cached;
    if (read_cell(cache, key, cached)) {
        path.throughput = vec3(0.0);
        return throughput * vertex.albedo * cached;
    }
    // The limit keeps a path that meets many from growing brighter at each.
    play_roulette(path, min(max_component(path.throughput) * path.eta_scale, 1.0) / EMPTY_CELL_SURVIVAL);
    return vec3(0.0);
}

// Whether a path has spread so widely that neither the cell nor its mean over directions can be made out. `blur` starts
// at its first rough bounce.
bool hides_cell(RayCone blur, CacheVertex vertex) {
    const float DIFFUSE_SPREAD = 0.5, MIN_CELLS = 0.25;
    return vertex.cell_size > 0.0 && (blur.spread >= DIFFUSE_SPREAD || (!vertex.is_shiny && blur.width > MIN_CELLS * vertex.cell_size));
}
