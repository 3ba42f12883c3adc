// The radiance cache: a hash grid of the light that a path goes on to find from a surface.
//
// A cell stands in for the path's next BSDF sample, but not for NEE, so the first bounce of any light is never cached.
#include "lib/grid.glsl"
#include "lib/packing.glsl"

// Means over a cell's samples. Their ratio is the light that a white surface would reflect.
struct CacheCell {
    uvec2 radiance;  // packed, as is the albedo
    uint albedo;
    float weight;  // the number of samples, with older ones faded
};
WRITABLE_ARRAY(CacheCells, CacheCell, 16);

struct RadianceCache {
    Counters checksums;  // 0 for a free slot
    CacheCells cells;
};

struct CellKey {
    uint bucket;
    uint checksum;  // never 0
};

// A cell with fewer samples counts as empty, and paths go on from there.
const float MIN_CELL_WEIGHT = 0.5;

vec3 cell_radiance(CacheCell cell) {
    return unpack_light(cell.radiance).rgb;
}

// Its square root is stored.
vec3 cell_albedo(CacheCell cell) {
    vec3 root = unpack_fractions(cell.albedo, 10u);
    return root * root;
}

// Both are rounded at random, so that small steps add up.
CacheCell pack_cell(vec3 radiance, vec3 albedo, float weight, float dither) {
    return CacheCell(pack_light(radiance, 0u, dither), pack_fractions(sqrt(albedo), 10u, dither), weight);
}

uint first_slot(CellKey key) {
    return key.bucket * CACHE_BUCKET_SLOTS;
}

// NONE if the cell is not in the cache.
uint find_slot(RadianceCache cache, CellKey key) {
    uint slot = NONE;
    [[unroll]] for (uint step = 0u; step < CACHE_BUCKET_SLOTS; step++) {
        if (cache.checksums.at[first_slot(key) + step] == key.checksum) slot = first_slot(key) + step;
    }
    return slot;
}

// Returns whether the cell is filled, and then the light that a white surface in it reflects.
bool read_cell(RadianceCache cache, CellKey key, out vec3 radiance) {
    radiance = vec3(0.0);
    uint slot = find_slot(cache, key);
    if (slot == NONE) return false;
    CacheCell cell = cache.cells.at[slot];
    radiance = cell_radiance(cell) / max(cell_albedo(cell), 1e-6);
    return cell.weight >= MIN_CELL_WEIGHT;
}
