// The radiance cache: a hash grid of the light that a path goes on to find from a surface.
//
// A cell stands in for the path's next BSDF sample, but not for NEE, so the first bounce of any light is never cached.
#include "lib/grid.glsl"

// Means over a cell's samples. Their ratio is the light that a white surface would reflect.
struct CacheCell {
    vec3 radiance;
    float weight;  // the number of samples, with older ones faded
    vec3 albedo;
    uint padding;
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
    radiance = cell.radiance / max(cell.albedo, 1e-6);
    return cell.weight >= MIN_CELL_WEIGHT;
}
