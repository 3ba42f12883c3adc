// The any-hit test, for candidates that are not opaque. Its result does not depend on order or on being run twice.
#include "lib/random.glsl"
#include "material/coverage.glsl"
#include "material/opacity_map.glsl"
#include "trace/ray_query.glsl"
#include "trace/static_blas.glsl"

// A double-sided unlit sheet of this many metres is part of a sky box, and not a prop.
const float MIN_BACKDROP_RADIUS = 20.0;

// The rays that may pass an opaque surface.
const uint RAY_PICKY = RAY_SKIPS_BACK_FACES | RAY_SKIPS_ALL_BACKS | RAY_RANKS_MARKS | RAY_FINDS_MARK | RAY_FINDS_VOLUME_BACK | RAY_FINDS_FOREGROUND;

// Orders blended triangles that coincide: a later instance, geometry or triangle lies on top. It is never 0 or NONE.
uint mark_rank(Hit hit) {
    return clamp(hit.instance << 20 | (hit.geometry & 0xfu) << 16 | hit.primitive + 1u & 0xffffu, 1u, NONE - 1u);
}

void rank_mark(Hit hit, inout RayOptions options) {
    uint rank = mark_rank(hit);
    // A ray through an edge can hit the triangles on both sides of it, which are one mark.
    bool is_on_edge = min(min(hit.coordinates.x, hit.coordinates.y), 1.0 - hit.coordinates.x - hit.coordinates.y) < 1e-6;
    if (rank >= options.max_rank || (is_on_edge && rank >> 16 == options.max_rank >> 16)) return;
    if (options.rank != 0u && options.rank != rank) options.flags |= RAY_FOUND_SEVERAL;
    options.rank = max(options.rank, rank);
}

// A volume's back is seen from inside it.
bool is_single_sided(Intersection isect) {
    return !has_flag(isect, MATERIAL_DOUBLE_SIDED | MATERIAL_VOLUME);
}

bool starts_within_bounds(Intersection isect, vec3 direction, float t) {
    Instance instance = frame.instances.at[isect.instance];
    Shape shape = frame.shapes.at[instance.shape];
    vec3 origin = corner_positions(isect) * isect.weights - inverse(linear_part(instance)) * (t * direction);
    return all(lessThanEqual(abs(origin - shape.center), shape.reach));
}

// Outlines and unlit backdrops are there to be seen, and must not shade what they enclose.
bool passes_through(Intersection isect, bool is_front, vec3 direction, Hit hit, uint ray_flags) {
    uint part_flags = frame.parts.at[isect.part].flags;
    if (HAS_UNLIT && (ray_flags & RAY_SKIPS_BACKDROPS) != 0u) {
        if ((part_flags & (is_front ? PART_PASSES_FRONT : PART_PASSES_BACK)) != 0u) return true;
        if ((part_flags & PART_PASSES_IF_HUGE) != 0u && instance_radius(isect.instance) > MIN_BACKDROP_RADIUS) return true;
    }
    if (!HAS_OUTLINES) return false;
    uvec2 triangles = frame.parts.at[isect.part].outline_triangles;
    bool is_outline = (part_flags & PART_OUTLINE) != 0u && hit.primitive >= triangles.x && hit.primitive < triangles.y;
    if (!is_outline && (frame.instances.at[isect.instance].flags & INSTANCE_OUTLINE) == 0u) return false;
    if ((ray_flags & RAY_SKIPS_OUTLINES) != 0u) return true;
    // A mirror shows an outline as the camera does, unless the mirror is the outlined thing itself.
    return (ray_flags & RAY_BOUNCE) != 0u && (!is_front || starts_within_bounds(isect, direction, hit.t));
}

bool is_from_camera(RayOptions options) {
    return (options.flags & (IS_RAY_QUERY ? RAY_CAMERA : RAY_CAMERA | RAY_RASTER)) != 0u;
}

bool accept_candidate(Hit hit, bool is_front, vec3 direction, inout RayOptions options) {
    // The layers.
    if (IS_RAY_QUERY && (layers_of(hit.instance) & current_query().layers) == 0u) return false;
    if (is_from_camera(options) && is_hidden_from_camera(hit.instance)) return false;
    if (HAS_FOREGROUND && (options.flags & RAY_FINDS_FOREGROUND) != 0u && (layers_of(hit.instance) & frame.camera.foreground) == 0u) return false;

    // The side, and the kind of surface.
    if (!is_front && (options.flags & RAY_SKIPS_ALL_BACKS) != 0u) return false;
    uint opacity = HAS_CUTOUTS && HAS_TEXTURES ? known_opacity(hit) : 0u;
    if (opacity == OPACITY_CLEAR) return false;
    if (opacity == OPACITY_SOLID && (options.flags & RAY_PICKY) == 0u) return true;
    Intersection isect = resolve_hit(hit);
    if (!is_front && (options.flags & RAY_SKIPS_BACK_FACES) != 0u && is_single_sided(isect)) return false;
    if (HAS_GLASS && (options.flags & RAY_FINDS_VOLUME_BACK) != 0u) return !is_front && has_flag(isect, MATERIAL_VOLUME);
    if ((HAS_UNLIT || HAS_OUTLINES) && passes_through(isect, is_front, direction, hit, options.flags)) return false;
    bool is_mark = HAS_BLENDING && has_flag(isect, MATERIAL_BLEND);
    bool seeks_marks = HAS_BLENDING && (options.flags & (RAY_RANKS_MARKS | RAY_FINDS_MARK)) != 0u;
    if (is_mark ? hit.t <= options.marks_after : seeks_marks) return false;

    // Alpha.
    float covered = coverage(isect, direction);
    if (covered <= 0.0) return false;
    if (seeks_marks) options.flags |= RAY_CROSSED_A_LAYER;
    bool is_layer = HAS_GLASS && has_flag(isect, MATERIAL_GLASS);
    if (is_mark && covered < 1.0) {
        if ((options.flags & RAY_STOCHASTIC_ALPHA) != 0u) {
            uint which = hash(hash(hash(options.seed, hit.instance), 2u * hit.geometry + uint(is_front)), hit.primitive);
            if (to_unit_interval(which) >= covered) return false;
        } else {
            is_layer = true;
        }
    }

    if (seeks_marks) {
        if ((options.flags & RAY_FINDS_MARK) != 0u) return mark_rank(hit) == options.rank;
        rank_mark(hit, options);
        return false;
    }
    if (!is_layer || (options.flags & RAY_SKIPS_LAYERS) == 0u) return true;
    options.flags |= RAY_CROSSED_A_LAYER;
    return false;
}

// For a candidate as the driver reports it.
bool accept_reported(Hit hit, bool is_front, vec3 direction, inout RayOptions options) {
    bool is_static = hit.instance == STATIC_SLOT;
    resolve_static_hit(hit, is_front);
    return !(is_static && has_left_static_blas(hit.instance)) && accept_candidate(hit, is_front, direction, options);
}

// Whether opaque geometry must face the test as well.
bool tests_every_candidate(RayOptions options) {
    if (IS_RAY_QUERY && current_query().layers != ~0u) return true;
    return (options.flags & RAY_PICKY) != 0u || (is_from_camera(options) && frame.camera.hidden_layers != 0u);
}

const bool HAS_CANDIDATES = HAS_CUTOUTS || HAS_BLENDING || HAS_GLASS || HAS_UNLIT || HAS_OUTLINES;
