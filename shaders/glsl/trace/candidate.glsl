// The one test of a candidate that is not opaque. Its answer does not depend on order or on being asked twice.
#include "lib/random.glsl"
#include "material/coverage.glsl"
#include "trace/question.glsl"

bool accept_candidate(Hit hit, bool is_front, vec3 direction, inout Rules rules) {
    if (ANSWERS_QUESTIONS) {
        uint layers = frame.shapes.at[frame.instances.at[hit.instance].shape].layers;
        if ((layers & current_question().layers) == 0u) return false;
    }
    Site site = site_of(hit);
    uint flags = frame.materials.at[site.material].flags;
    bool is_culled = !is_front && (flags & MATERIAL_DOUBLE_SIDED) == 0u;
    if (is_culled && (rules.flags & RAY_SKIPS_BACK_FACES) != 0u) return false;

    bool is_layer = HAS_GLASS && (flags & MATERIAL_GLASS) != 0u;
    float covered = coverage(site, direction);
    if (covered <= 0.0) return false;
    if (HAS_BLENDING && covered < 1.0) {
        if ((rules.flags & RAY_BLENDS_AT_RANDOM) != 0u) {
            uint which = hash(hash(hash(rules.seed, hit.instance), 2u * hit.geometry + uint(is_front)), hit.primitive);
            if (to_unit_interval(which) >= covered) return false;
        } else {
            is_layer = true;
        }
    }
    if (!is_layer) return true;
    if ((rules.flags & RAY_SKIPS_LAYERS) == 0u) return hit.t > rules.layers_after;
    rules.flags |= RAY_CROSSED_A_LAYER;
    return false;
}

// Whether opaque geometry must face the test as well.
bool tests_every_candidate(Rules rules) {
    if (ANSWERS_QUESTIONS && current_question().layers != ~0u) return true;
    return (rules.flags & RAY_SKIPS_BACK_FACES) != 0u;
}

const bool HAS_CANDIDATES = HAS_CUTOUTS || HAS_BLENDING || HAS_GLASS;
