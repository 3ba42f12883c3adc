#version 460
// Gameplay rays: closest hits, picks and lines of sight.
#include "lib/extensions.glsl"
#include "kernels/visible.glsl"
#include "lib/camera.glsl"
#include "light/shadow.glsl"

const uint ASKS_FOR_PICK = 1u;
const uint ASKS_FOR_SIGHT = 2u;
// Glass and blended surfaces hide what lies behind them once they pass less than this.
const float LEAST_VISIBLE = 0.1;

struct RayAnswer {
    uvec2 entity;
    uint geometry;  // NONE for a miss
    uint triangle;
    vec3 position;
    float distance;
    vec3 normal;
    uint is_front;
};
WRITABLE_ARRAY(RayAnswers, RayAnswer, 16);

void main() {
    QuestionJob job = question_job();
    uint thread = question_thread();
    if (thread >= job.threads) return;
    Question question = current_question();
    Ray ray = Ray(question.origin, 0.0, question.direction, min(question.reach, FAR_AWAY));
    if (job.kind == ASKS_FOR_SIGHT) {
        vec3 passed = transmittance(ray, Rules(RAY_OF_GAME, 0u, 0.0), true);
        Counters(job.answers).at[thread] = uint(largest(passed) >= LEAST_VISIBLE);
        return;
    }
    bool is_pick = job.kind == ASKS_FOR_PICK;
    if (is_pick) ray = camera_ray(question.origin.xy, vec2(0.0));
    Hit hit = trace_visible(ray, Rules(is_pick ? RAY_OF_CAMERA : RAY_OF_GAME, 0u, 0.0), is_pick);
    RayAnswer answer = RayAnswer(uvec2(0u), NONE, 0u, vec3(0.0), 0.0, vec3(0.0), 0u);
    if (hit.instance != NONE) {
        Point point = point_at(site_of(hit), ray.direction);
        answer = RayAnswer(job.entities.at[hit.instance], hit.geometry, hit.primitive, point.position, hit.t,
            point.normal, uint(point.is_front));
    }
    RayAnswers(job.answers).at[thread] = answer;
}
