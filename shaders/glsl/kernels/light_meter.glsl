#version 460
// One sample of the illuminance at a point: on a surface that faces one way, or with no normal from all around.
#include "lib/extensions.glsl"
#include "kernels/integrator.glsl"

WRITABLE_ARRAY(Readings, vec4, 16);

// What the meter makes of light from a direction. Its paths start with a density of this over `meter_total`.
float meter_response(vec3 normal, vec3 direction) {
    return normal == vec3(0.0) ? 1.0 : max(dot(normal, direction), 0.0);
}

void main() {
    QuestionJob job = question_job();
    uint thread = question_thread();
    if (thread >= job.threads) return;
    Question question = current_question();
    vec3 normal = question.direction;
    // A meter is often put on a surface, which must not shadow it.
    vec3 position = question.origin + normal * (1e-4 + 4e-6 * largest(abs(question.origin)));
    float meter_total = normal == vec3(0.0) ? 4.0 * PI : PI;
    // Every meter takes the same samples, so a reading does not flicker with its place in the batch.
    Sequence sequence = start_sequence(uvec2(0u), thread % job.samples, 0u);

    float pick = next_pair(sequence).x;
    LightSample light = sample_light(position, pick, next_pair(sequence));
    float response = meter_response(normal, light.direction);
    vec3 lux = light.weight * response * (light.pdf > 0.0 ? mis_weight(light.pdf, response / meter_total) : 1.0);
    Ray shadow = shadow_ray(Point(position, position, light.direction, true, 0.0, 0.0), light);
    Rules rules = Rules(RAY_OF_SHADOW | RAY_BLENDS_AT_RANDOM, next_bits(sequence), 0.0);
    if (lux != vec3(0.0)) lux *= transmittance(shadow, rules, false);

    vec2 u = next_pair(sequence);
    vec3 direction = normal == vec3(0.0) ? sample_cone(u, 2.0) : basis_around(normal) * sample_cosine(u);
    Scatterer from = Scatterer(position, max(meter_response(normal, direction), 1e-6) / meter_total);
    lux += meter_total * follow_path(Ray(position, 0.0, direction, FAR_AWAY), sequence, Cone(0.0, 0.05), from, 1u);
    Readings(job.answers).at[thread] = vec4(is_finite(lux) ? lux : vec3(0.0), 0.0);
}
