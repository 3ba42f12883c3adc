// Finds the next surface along a ray, by rules that hold where surfaces coincide and tracers would differ:
// a front beats a back, and blended surfaces ("marks") lie on top of the rest, each in its turn.
//
// All the queries go through one call of `trace`, because a driver copies the whole traversal into each call.
#include "trace/tracer.glsl"

// What a search takes care of.
const uint FIND_ANY = 1u;               // only whether there is a surface
const uint FIND_SEEN_SIDE = 2u;         // skip the backs of single-sided surfaces
const uint FIND_FRONT_OVER_BACK = 4u;
const uint FIND_MARKS_IN_ORDER = 8u;
const uint FIND_LEFT_VOLUME = 16u;      // where one volume is entered, whether another ends in the same place

// How far a ray has come through its marks. Passing the same cursor again finds the surface under the last mark.
struct Cursor {
    float t;       // of the surfaces that coincide
    float window;  // how far along the ray rounding may have put them from there
    float taken;   // the marks up to here were taken with an earlier window
    uint rank;     // of the last mark, if more lie under it, and otherwise 0
    bool is_shared;    // whether several surfaces do lie there
    uint beaten;   // the material of a volume whose back lies where the front that was hit does, or NONE
};

const Cursor START_OF_RAY = Cursor(0.0, 0.0, 0.0, 0u, false, NONE);

float coincidence_window(Hit hit, vec3 direction) {
    SurfacePoint point = point_at(resolve_hit(hit), direction);
    return 4e-6 * hit.t + 2.0 * point.error / max(-dot(point.normal, direction), 0.05);
}

// Widens the error of a point, so that rays which leave it clear the surfaces that it coincides with.
void clear_coincident(inout SurfacePoint point, Hit hit, vec3 direction, Cursor cursor) {
    if (cursor.is_shared && hit.t <= cursor.t + cursor.window) point.error -= 2.0 * cursor.window * dot(point.normal, direction);
}

const uint STEP_CLOSEST = 0u;
const uint STEP_FRONT = 1u;
const uint STEP_BACK = 2u;
const uint STEP_RANK = 3u;
const uint STEP_MARK = 4u;

// All steps but the first search only the cursor's window.
void prepare_step(uint step, uint find, Cursor cursor, uint rank, inout Ray ray, inout RayOptions options) {
    if (HAS_BLENDING) options.marks_after = step == STEP_CLOSEST ? cursor.t + cursor.window : cursor.taken;
    if (step == STEP_CLOSEST) {
        if (BIASES_BACK_FACES && (find & FIND_FRONT_OVER_BACK) != 0u) options.flags |= RAY_PREFERS_FRONT;
        return;
    }
    ray.t_min = max(ray.t_min, cursor.t - cursor.window);
    ray.t_max = min(ray.t_max, cursor.t + cursor.window);
    if (step == STEP_FRONT) options.flags |= RAY_SKIPS_ALL_BACKS;
    if (HAS_VOLUMES && step == STEP_BACK) options.flags |= RAY_FINDS_VOLUME_BACK;
    if (!HAS_BLENDING || step < STEP_RANK) return;

    options.flags |= RAY_SKIPS_BACK_FACES | (step == STEP_RANK ? RAY_RANKS_MARKS : RAY_FINDS_MARK);
    options.max_rank = cursor.rank != 0u ? cursor.rank : NONE;
    options.rank = step == STEP_RANK ? 0u : rank;
    // This mask leaves out the instances that have no layers.
    if (!IS_RAY_QUERY && (options.flags & RAY_CAMERA) != 0u) options.flags ^= RAY_CAMERA | RAY_RASTER;
}

// The first step after `done` that has anything to find, or STEP_CLOSEST if `hit` is final.
uint step_after(uint done, uint find, Hit hit, bool is_back) {
    if (!BIASES_BACK_FACES && done < STEP_FRONT && is_back && (find & FIND_FRONT_OVER_BACK) != 0u) return STEP_FRONT;
    bool may_leave = HAS_VOLUMES && done < STEP_BACK && !is_back && (find & FIND_LEFT_VOLUME) != 0u;
    if (may_leave && has_flag(resolve_hit(hit), MATERIAL_VOLUME)) return STEP_BACK;
    return HAS_BLENDING && (find & FIND_MARKS_IN_ORDER) != 0u ? STEP_RANK : STEP_CLOSEST;
}

Hit find_surface(inout ShadowRay shadow, Ray ray, RayOptions options, uint find, inout Cursor cursor) {
    const bool HAS_FURTHER_STEPS = !BIASES_BACK_FACES || HAS_VOLUMES || HAS_BLENDING;
    Hit hit = MISS;
    uint rank = 0u;
    uint step = HAS_BLENDING && cursor.rank != 0u ? STEP_RANK : STEP_CLOSEST;
    cursor.beaten = NONE;
    [[dont_unroll]] while (true) {
        Ray step_ray = ray;
        RayOptions result = options;
        prepare_step(step, find, cursor, rank, step_ray, result);
        Hit found = trace(shadow, step_ray, result, (find & FIND_ANY) != 0u);
        bool is_back = false;

        if (!HAS_FURTHER_STEPS || step == STEP_CLOSEST) {
            if (found.instance == NONE || (find & FIND_ANY) != 0u) return found;
            // Skipping back faces sends every candidate through the any-hit test, so it starts only when one is met.
            is_back = (result.flags & RAY_HIT_BACK) != 0u;
            bool may_skip = (find & FIND_SEEN_SIDE) != 0u && (options.flags & RAY_SKIPS_BACK_FACES) == 0u;
            if (is_back && may_skip && is_single_sided(resolve_hit(found))) {
                options.flags |= RAY_SKIPS_BACK_FACES;
                continue;
            }
            bool is_under_marks = HAS_BLENDING && cursor.is_shared && found.t <= cursor.t + cursor.window;
            if (is_under_marks || step_after(step, find, found, is_back) == STEP_CLOSEST) return found;
            hit = found;
            cursor = Cursor(hit.t, coincidence_window(hit, ray.direction), cursor.t + cursor.window, 0u, false, NONE);
        } else if (!BIASES_BACK_FACES && step == STEP_FRONT) {
            is_back = found.instance == NONE;
            cursor.is_shared = !is_back;
            if (!is_back) hit = found;
        } else if (HAS_VOLUMES && step == STEP_BACK) {
            if (found.instance != NONE) cursor.beaten = resolve_hit(found).material;
            cursor.is_shared = cursor.is_shared || found.instance != NONE;
        } else if (HAS_BLENDING && step == STEP_RANK) {
            // Take the top mark that is left. With none, the surface under the marks is next.
            rank = result.rank;
            cursor.rank = (result.flags & RAY_FOUND_SEVERAL) != 0u ? rank : 0u;
            cursor.is_shared = cursor.is_shared || (result.flags & RAY_CROSSED_A_LAYER) != 0u;
            if (hit.instance != NONE && (rank == 0u || rank == mark_rank(hit))) return hit;
            step = rank != 0u ? STEP_MARK : STEP_CLOSEST;
            continue;
        } else {
            return found.instance != NONE ? found : hit;
        }
        step = step_after(step, find, hit, is_back);
        if (step == STEP_CLOSEST) return hit;
    }
}

Hit find_surface(Ray ray, RayOptions options, uint find, inout Cursor cursor) {
    ShadowRay none = NO_SHADOW_RAY;
    return find_surface(none, ray, options, find, cursor);
}

// Moves the start of a ray past a sheet of glass, past its twin on a shared edge, and past a back that it has beaten.
void step_past(inout Ray ray, Hit hit, Cursor cursor) {
    ray.t_min = max(hit.t * 1.000002, cursor.beaten != NONE ? cursor.t + cursor.window : 0.0);
}
