// One unbiased path, with next-event estimation (NEE) and multiple importance sampling (MIS) at every bounce.
#include "path/arrive.glsl"
#include "path/depart.glsl"

// The light that comes back along the path's ray. The colour of unlit surfaces is added to `unlit` instead.
vec3 follow_path(Path path, inout vec3 unlit) {
    vec3 radiance = vec3(0.0);
    for (; path.bounce <= frame.bounces + MAX_LAYERS; path.bounce++) {
        // Find the next surface, and the light up to it.
        Cursor cursor = START_OF_RAY;
        Arrival arrival = arrive(path, PLAIN_ARRIVAL, cursor);
        unlit += arrival.unlit;
        radiance += arrival.radiance + arrival.nee_radiance;
        if (!arrival.scatters) break;
        pick_wavelength(path, arrival.vertex);
        Bsdf bsdf = bsdf_at(path, arrival.vertex);
        if (!has_bounces_left(path)) {
            if (cross_thin_dielectric(path, arrival.vertex, bsdf)) continue;
            break;
        }

        // Sample a light, and sample the BSDF for the next direction.
        vec2 picks = next_2d(path.rng);
        NeeSample light = sample_nee(path, arrival.vertex, bsdf, picks.y, next_2d(path.rng));
        scatter(path, arrival.vertex, bsdf, sample_bsdf(bsdf, picks.x, next_2d(path.rng)));
        play_roulette(path, roulette_threshold(path));

        // Trace the light's shadow ray.
        radiance += trace_nee(path, light);
        if (has_ended(path) && !FUSES_SHADOW_RAYS) break;
    }
    return radiance;
}
