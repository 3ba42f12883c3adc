#version 460
// One sample of the illuminance at a point: on a surface that faces one way, or with no normal from all around.
#include "lib/extensions.glsl"
#include "path/integrator.glsl"

WRITABLE_ARRAY(Readings, vec4, 16);

// What the meter makes of light from a direction. Its paths start with a density of this over `meter_total`.
float meter_response(vec3 normal, vec3 direction) {
    return normal == vec3(0.0) ? 1.0 : max(dot(normal, direction), 0.0);
}

void main() {
    RayQueryJob job = query_job();
    uint thread = query_thread();
    if (thread >= job.threads) return;
    RayQuery query = current_query();
    vec3 normal = query.direction;
    // A meter is often put on a surface, which must not shadow it.
    vec3 position = query.origin + normal * (1e-4 + 4e-6 * max_component(abs(query.origin)));
    float meter_total = normal == vec3(0.0) ? 4.0 * PI : PI;
    // Every meter takes the same samples, so a reading does not flicker with its place in the batch.
    Sampler rng = start_sampler(uvec2(0u), thread % job.samples, 0u);

    float pick = next_2d(rng).x;
    LightSample light = sample_light(position, pick, next_2d(rng));
    float response = meter_response(normal, light.direction);
    vec3 lux = light.weight * response * (light.pdf > 0.0 ? mis_weight(light.pdf, response / meter_total) : 1.0);
    Ray shadow = shadow_ray(SurfacePoint(position, position, light.direction, true, 0.0, 0.0), light);
    RayOptions options = RayOptions(RAY_SHADOW | RAY_STOCHASTIC_ALPHA, next_bits(rng), 0.0);
    if (lux != vec3(0.0)) lux *= transmittance(shadow, options, false);

    vec2 u = next_2d(rng);
    vec3 direction = normal == vec3(0.0) ? sample_cone(u, 2.0) : basis_around(normal) * sample_cosine(u);
    PreviousVertex from = PreviousVertex(position, max(meter_response(normal, direction), 1e-6) / meter_total);
    lux += meter_total * follow_path(Ray(position, 0.0, direction, FAR_AWAY), rng, RayCone(0.0, 0.05), from, 1u);
    Readings(job.results).at[thread] = vec4(is_finite(lux) ? lux : vec3(0.0), 0.0);
}
