// The one test of a candidate that is not opaque. Its answer does not depend on order or on being asked twice.
#include "lib/random.glsl"
#include "material/coverage.glsl"
#include "trace/ray_query.glsl"

bool accept_candidate(Hit hit, bool is_front, vec3 direction, inout RayOptions options) {
    if (IS_RAY_QUERY) {
        uint layers = frame.shapes.at[frame.instances.at[hit.instance].shape].layers;
        if ((layers & current_query().layers) == 0u) return false;
    }
    Intersection isect = resolve_hit(hit);
    uint flags = frame.materials.at[isect.material].flags;
    bool is_culled = !is_front && (flags & MATERIAL_DOUBLE_SIDED) == 0u;
    if (is_culled && (options.flags & RAY_SKIPS_BACK_FACES) != 0u) return false;

    bool is_layer = HAS_GLASS && (flags & MATERIAL_GLASS) != 0u;
    float covered = coverage(isect, direction);
    if (covered <= 0.0) return false;
    if (HAS_BLENDING && covered < 1.0) {
        if ((options.flags & RAY_STOCHASTIC_ALPHA) != 0u) {
            uint which = hash(hash(hash(options.seed, hit.instance), 2u * hit.geometry + uint(is_front)), hit.primitive);
            if (to_unit_interval(which) >= covered) return false;
        } else {
            is_layer = true;
        }
    }
    if (!is_layer) return true;
    if ((options.flags & RAY_SKIPS_LAYERS) == 0u) return hit.t > options.layers_after;
    options.flags |= RAY_CROSSED_A_LAYER;
    return false;
}

// Whether opaque geometry must face the test as well.
bool tests_every_candidate(RayOptions options) {
    if (IS_RAY_QUERY && current_query().layers != ~0u) return true;
    return (options.flags & RAY_SKIPS_BACK_FACES) != 0u;
}

const bool HAS_CANDIDATES = HAS_CUTOUTS || HAS_BLENDING || HAS_GLASS;
