// Follows a path until it can end in the radiance cache.
#include "light_cache/lookup.glsl"
#include "path/arrive.glsl"

// A path plays Russian roulette once it carries less than this.
const float MIN_THROUGHPUT = 0.16;

// After thin air has scattered a path, it goes on with at least this probability.
const float MIN_AIR_SURVIVAL = 0.25;
// All paths go on in air with a mean free path of less than this many metres.
const float DENSE_AIR_METRES = 6.0;

struct Found {
    vec3 radiance;
    vec3 unlit;
    float distance;  // to the first surface
};

// The air is lit before a view's first round of training.
bool has_cache() {
    return HAS_RADIANCE_CACHE && (!HAS_AIR || frame.cache_cells != uvec2(0u));
}

void play_air_roulette(inout Path path, float density, float pick) {
    float survival = clamp(density * DENSE_AIR_METRES, MIN_AIR_SURVIVAL, 1.0);
    path.throughput = pick < survival ? path.throughput / survival : vec3(0.0);
}

// `spread` is that of the lobe which the path starts in. `air_pick` decides whether it goes on if air scatters it first.
Found follow_to_cache(Path path, float spread, bool needs_distance, float air_pick) {
    Found found = Found(vec3(0.0), vec3(0.0), -1.0);
    RayCone blur = RayCone(0.0, spread);
    for (uint first_bounce = path.bounce; path.bounce <= frame.bounces + MAX_LAYERS; path.bounce++) {
        // Find the next surface, and the light up to it.
        Cursor cursor = START_OF_RAY;
        Arrival arrival = arrive(path, ArrivalOptions(false, needs_distance && found.distance < 0.0, 0.0, 0.0), cursor);
        found.radiance += arrival.radiance + arrival.nee_radiance;
        found.unlit += arrival.unlit;
        if (found.distance < 0.0) found.distance = arrival.vertex.distance;
        if (!arrival.scatters) break;
        Bsdf bsdf = bsdf_at(path, arrival.vertex);
        if (!has_bounces_left(path)) {
            if (cross_thin_dielectric(path, arrival.vertex, bsdf)) continue;
            break;
        }

        // Sample a light, and sample the BSDF in case the path goes on.
        vec2 picks = next_2d(path.rng);
        NeeSample light = sample_nee(path, arrival.vertex, bsdf, picks.y, next_2d(path.rng));
        BsdfSample next = sample_bsdf(bsdf, picks.x, next_2d(path.rng));
        vec3 throughput = path.throughput;
        scatter(path, arrival.vertex, bsdf, next);
        // A diffuse path that the cache has not ended at its first surface has little left to add.
        bool is_overdue = has_cache() && path.roughest_lobe == LOBE_DIFFUSE && blur.width > 0.0;
        play_roulette(path, is_overdue ? 1.0 : max(MIN_THROUGHPUT, roulette_threshold(path)));
        if (is_in_air(arrival.vertex) && path.bounce == first_bounce) play_air_roulette(path, arrival.air_density, air_pick);
        if (has_cache()) {
            CacheVertex vertex = cache_vertex(arrival.vertex.point, bsdf);
            blur = advance(blur, arrival.vertex.distance);
            RadianceCache cache = RadianceCache(Counters(frame.cache_checksums), CacheCells(frame.cache_cells));
            if (hides_cell(blur, vertex)) found.radiance += end_in_cell(cache, cell_key(vertex), vertex, throughput, path);
            blur.spread += next.spread;
        }

        // Trace the light's shadow ray.
        found.radiance += trace_nee(path, light);
        if (has_ended(path) && !FUSES_SHADOW_RAYS) break;
    }
    return found;
}
