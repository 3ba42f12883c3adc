#version 460
// Gameplay rays: closest hits, picks and lines of sight.
#include "lib/extensions.glsl"
#include "kernels/visible.glsl"
#include "lib/camera.glsl"
#include "light/shadow.glsl"

const uint QUERY_PICK = 1u;
const uint QUERY_LINE_OF_SIGHT = 2u;
// Glass and blended surfaces hide what lies behind them once they pass less than this.
const float MIN_VISIBLE = 0.1;

struct RayResult {
    uvec2 entity;
    uint geometry;  // NONE for a miss
    uint triangle;
    vec3 position;
    float distance;
    vec3 normal;
    uint is_front;
};
WRITABLE_ARRAY(RayResults, RayResult, 16);

void main() {
    RayQueryJob job = query_job();
    uint thread = query_thread();
    if (thread >= job.threads) return;
    RayQuery query = current_query();
    Ray ray = Ray(query.origin, 0.0, query.direction, min(query.reach, FAR_AWAY));
    if (job.kind == QUERY_LINE_OF_SIGHT) {
        vec3 passed = transmittance(ray, RayOptions(RAY_GAMEPLAY, 0u, 0.0), true);
        Counters(job.results).at[thread] = uint(max_component(passed) >= MIN_VISIBLE);
        return;
    }
    bool is_pick = job.kind == QUERY_PICK;
    if (is_pick) ray = camera_ray(query.origin.xy, vec2(0.0));
    Hit hit = trace_visible(ray, RayOptions(is_pick ? RAY_CAMERA : RAY_GAMEPLAY, 0u, 0.0), is_pick);
    RayResult result = RayResult(uvec2(0u), NONE, 0u, vec3(0.0), 0.0, vec3(0.0), 0u);
    if (hit.instance != NONE) {
        SurfacePoint point = point_at(resolve_hit(hit), ray.direction);
        result = RayResult(job.entities.at[hit.instance], hit.geometry, hit.primitive, point.position, hit.t,
            point.normal, uint(point.is_front));
    }
    RayResults(job.results).at[thread] = result;
}
