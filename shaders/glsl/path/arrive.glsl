// The first half of a bounce: trace the path's ray, and collect the light that it finds.
#include "air/composite.glsl"
#include "kernels/transparency.glsl"
#include "kernels/visible.glsl"
#include "light/shadow.glsl"
#include "path/state.glsl"

// TAA filters a texture too, so a sample needs only this fraction of its pixel's width.
const float TAA_FOOTPRINT = 0.7;

// What a line of sight does in fog and particles. Any other ray is scattered by them at random.
#if defined(COMPOSITES_AIR)
const bool SIGHT_COMPOSITES_AIR = true;
#else
const bool SIGHT_COMPOSITES_AIR = false;
#endif
#if defined(SEEKS_SURFACES)
const bool SIGHT_SKIPS_AIR = true;
#else
const bool SIGHT_SKIPS_AIR = false;
#endif

struct ArrivalOptions {
    bool composites_blending;  // a blended surface always stops the ray, and the caller weighs it
    bool needs_distance;       // even a last ray finds its nearest hit
    float lamp_blur;           // the edges of sized lamps fade over this many widths of the ray cone
    float sprites_from;        // a line of sight leaves nearer particles to a later pass
};

const ArrivalOptions PLAIN_ARRIVAL = ArrivalOptions(false, false, 0.0, 0.0);

struct Arrival {
    Vertex vertex;
    vec3 unlit;         // the colour of an unlit surface, times the throughput
    vec3 radiance;      // found along the ray and at its end, times the throughput
    vec3 nee_radiance;  // of the previous vertex, if its shadow ray was traced along with this one
    float air_density;  // if `vertex` is in the air
    bool shows_lamp;    // whether a sized lamp lies on the way
    bool shows_glow;    // whether glowing particles do
    bool scatters;      // whether the path can go on from `vertex`
};

// What a ray met.
struct Segment {
    Hit hit;      // where the path goes on
    Hit blocker;  // where light stops, which differs only for entities with `SeenBy`
    bool is_occlusion_only;  // `hit` tells only whether there was one
    float foreground_blocker;  // as in `Foreground`
};

// Whether all that the ray can still find is the sky, so that it need not tell what is in the way.
bool looks_only_for_sky(Path path) {
    bool may_find_light = HAS_EMITTERS || HAS_CUSTOM_MATERIALS || HAS_GLASS || frame.lights.has_sized_lamps != 0u;
    return !may_find_light && !HAS_DECALS && !has_bounces_left(path) && !is_specular(path) && !sees_unlit(path);
}

// Light is blocked by what casts shadows, whether NEE or a BSDF sample finds it. So the ray is traced for both kinds,
// and if its hit is seen by only one, it is traced again for the other.
void split_visibility(Ray ray, RayOptions options, inout Segment segment) {
    options.flags &= ~ray_kinds_that_see(segment.hit.instance);
    if ((options.flags & RAY_KINDS) == 0u) return;
    Hit behind = trace_closest(ray, options);
    if ((options.flags & RAY_SHADOW) != 0u) segment.blocker = behind;
    else segment.hit = behind;
}

// Traces the ray, together with any shadow ray that waits.
Segment trace_segment(inout Path path, ArrivalOptions arrival, inout Cursor cursor) {
    bool may_split = HAS_SPLIT_VISIBILITY && has_nee(path.previous);
    uint kind = path.bounce == 0u ? RAY_CAMERA : may_split ? RAY_BOUNCE | RAY_SHADOW : RAY_BOUNCE;
    uint alpha_mode = arrival.composites_blending ? 0u : RAY_STOCHASTIC_ALPHA;
    uint skipped = (is_specular(path) ? 0u : RAY_SKIPS_OUTLINES) | (sees_unlit(path) ? 0u : RAY_SKIPS_BACKDROPS);
    RayOptions options = ray_options(kind | alpha_mode | skipped, next_bits(path.rng));

    Segment segment;
    segment.is_occlusion_only = !may_split && !arrival.needs_distance && looks_only_for_sky(path);
    uint find = FIND_FRONT_OVER_BACK | find_left_volume(path.media);
    if (segment.is_occlusion_only) find |= FIND_ANY;
    if (path.bounce == 0u) find |= FIND_SEEN_SIDE;
    if (path.roughest_lobe != LOBE_DIFFUSE) find |= FIND_MARKS_IN_ORDER;
    Ray ray = path.ray;
    segment.foreground_blocker = HAS_FOREGROUND && path.bounce == 0u ? skip_to_foreground(ray).blocker : 0.0;
    segment.hit = find_surface(path.shadow, ray, options, find, cursor);
    segment.blocker = segment.hit;
    if (may_split && segment.hit.instance != NONE) split_visibility(path.ray, options, segment);
    return segment;
}

// The light of the shadow ray that `trace_segment` took along.
vec3 take_shadow_radiance(inout Path path) {
    vec3 radiance = FUSES_SHADOW_RAYS ? path.shadow_radiance * transmittance(path.shadow) : vec3(0.0);
    path.shadow = NO_SHADOW_RAY;
    path.shadow_radiance = vec3(0.0);
    return radiance;
}

bool is_split(Segment segment) {
    return HAS_SPLIT_VISIBILITY && segment.blocker.instance != segment.hit.instance;
}

// The MIS-weighted light of an emitter that blocks light, but is hidden from bounces.
vec3 blocker_emission(Path path, Hit hit) {
    Intersection isect = resolve_hit(hit);
    if (frame.parts.at[isect.part].emitter == NONE) return vec3(0.0);
    SurfacePoint point = point_at(isect, path.ray.direction);
    return sampled_emission(isect, point, path.ray.direction) * emitter_mis_weight(path.previous, isect, hit.primitive, point);
}

// The light of lamps and the sky that reaches the ray's origin unblocked.
vec3 light_along(Path path, Segment segment, AirEvent event, float lamp_blur, out bool shows_lamp) {
    bool is_blocked = segment.blocker.instance != NONE;
    float reach = min(is_blocked ? segment.blocker.t : FAR_AWAY, event.t);
    vec3 radiance = vec3(0.0);
    RayCone blur = RayCone(0.0, 0.0);
    if (lamp_blur > 0.0) blur = RayCone(lamp_blur * path.cone.width, lamp_blur * path.cone.spread);
    if (path.bounce > 0u) radiance = lamps_along(path.previous, path.ray, reach, innermost(path.media), blur);
    shows_lamp = radiance != vec3(0.0);
    if (HAS_AIR && event.t < FAR_AWAY) return radiance;
    if (!is_blocked && !DRAWS_AOV) radiance += distant_light(path.previous, path.ray.direction);
    if (HAS_EMITTERS && is_blocked && is_split(segment)) radiance += blocker_emission(path, segment.blocker);
    return radiance;
}

// Takes the ray through fog and particles as far as `arrival.vertex.distance`, and returns where they scatter it.
AirEvent cross_air(inout Path path, Segment segment, float sprites_from, inout Arrival arrival) {
    Ray ray = path.ray;
    ray.t_max = min(ray.t_max, arrival.vertex.distance);
    if (SIGHT_COMPOSITES_AIR) {
        arrival.shows_glow = composite_air(ray, 0.0, arrival.vertex.distance, sprites_from, innermost(path.media), path.throughput, arrival.radiance);
        return NO_AIR_EVENT;
    }
    AirEvent event = NO_AIR_EVENT;
    bool is_moot = (SIGHT_SKIPS_AIR && is_specular(path)) || (segment.is_occlusion_only && segment.hit.instance != NONE);
    if (HAS_AIR && !is_moot && innermost(path.media) == NONE) event = sample_air(ray, has_nee(path.previous), path.roughest_lobe == LOBE_DIFFUSE, path.rng);
    ray.t_max = min(ray.t_max, event.t);

    // Lamps stand for the glow where NEE can be done.
    vec3 before = path.throughput;
    if (HAS_FOG && is_specular(path)) cross_haze(ray, 0.0, min(event.t, arrival.vertex.distance), path.throughput, arrival.radiance);
    // The few paths that fill a grid leave out its caustics, since one spark in a puddle would light a whole cell.
    if (HAS_PARTICLES && !SIGHT_SKIPS_AIR && !is_moot && !has_nee(path.previous)) arrival.radiance += before * glow_along(ray, HAS_FOG && is_specular(path));
    return event;
}

// Moves the path through its medium to the hit, and reads the surface there.
Vertex reach_surface(inout Path path, Segment segment, Cursor cursor) {
    Hit hit = segment.hit;
    vec3 direction = path.ray.direction;
    path.throughput *= medium_transmittance(innermost(path.media), hit.t);
    path.cone = advance(path.cone, hit.t);
    Intersection isect = resolve_hit(hit);
    SurfacePoint point = point_at(isect, direction);
    clear_coincident(point, hit, direction, cursor);
    bring_forward(point, segment.foreground_blocker, hit, direction);
    bool has_taa = IS_DENOISED && is_specular(path);
    Footprint footprint = footprint_of(isect, point, direction, path.cone.width * (has_taa ? TAA_FOOTPRINT : 1.0), has_taa);
    if (!IS_DENOISED && is_specular(path)) footprint = supersampled_footprint(point, path.cone.width);
    // Shadow rays read glass sharply, and a ray that competes with them must find it just as rough.
    if (HAS_GLASS && has_nee(path.previous) && has_flag(isect, MATERIAL_GLASS)) footprint = POINT_FOOTPRINT;
    return Vertex(hit.t, isect, point, surface_at(isect, point, direction, footprint, has_nee(path.previous)), cursor.beaten);
}

// The MIS-weighted light that the surface emits.
vec3 surface_light(Path path, Vertex vertex, uint primitive) {
    if (!exceeds(max_component(vertex.surface.emission), 0.0)) return vec3(0.0);
    return vertex.surface.emission * emitter_mis_weight(path.previous, vertex.isect, primitive, vertex.point);
}

// The cursor is START_OF_RAY, unless the same ray is traced again to find what lies under a blended surface.
Arrival arrive(inout Path path, ArrivalOptions options, inout Cursor cursor) {
    Arrival arrival;
    arrival.vertex = blank_vertex();
    arrival.air_density = 0.0;
    arrival.unlit = vec3(0.0);
    arrival.radiance = vec3(0.0);
    arrival.shows_lamp = false;
    arrival.shows_glow = false;
    arrival.scatters = false;

    // Trace.
    Segment segment = trace_segment(path, options, cursor);
    arrival.nee_radiance = take_shadow_radiance(path);
    bool has_surface = segment.hit.instance != NONE && !segment.is_occlusion_only;
    arrival.vertex.distance = has_surface ? segment.hit.t : FAR_AWAY;
    if (has_ended(path)) return arrival;

    // Collect the light along the way.
    AirEvent event = HAS_AIR || HAS_FOG ? cross_air(path, segment, options.sprites_from, arrival) : NO_AIR_EVENT;
    bool escapes = segment.hit.instance == NONE && is_specular(path) && !(HAS_AIR && event.t < FAR_AWAY);
    if (HAS_VOLUMES && escapes) path.throughput *= endless_transmittance(path.media);
    vec3 weight = IS_TRANSPARENT && escapes ? see_through(path.ray.direction, path.throughput) : path.throughput;
    arrival.radiance += weight * light_along(path, segment, event, options.lamp_blur, arrival.shows_lamp);
    float end = min(event.t, arrival.vertex.distance);
    if (HAS_FOG && is_specular(path) && end < FAR_AWAY) fade_at(path.ray.origin + end * path.ray.direction, path.throughput, arrival.radiance);
    if (HAS_AIR && event.t < FAR_AWAY) {
        path.cone = advance(path.cone, event.t);
        arrival.vertex = air_vertex(path.ray, event);
        arrival.air_density = event.density;
        arrival.scatters = has_bounces_left(path);
        return arrival;
    }
    if (!has_surface) return arrival;

    // Collect the light of the surface. Past a blocker, or the first hit that is not one, all light has been counted.
    if (is_split(segment) && segment.blocker.t <= segment.hit.t) path.previous.is_past_blocker = true;
    arrival.vertex = reach_surface(path, segment, cursor);
    if (DRAWS_AOV) {
        arrival.radiance = aov_value(arrival.vertex.point, arrival.vertex.surface);
        return arrival;
    }
    if (HAS_UNLIT && has_flag(arrival.vertex.isect, MATERIAL_UNLIT)) {
        if (sees_unlit(path)) arrival.unlit = path.throughput * arrival.vertex.surface.base_color;
        return arrival;
    }
    arrival.radiance += path.throughput * surface_light(path, arrival.vertex, segment.hit.primitive);
    if (is_split(segment)) path.previous.is_past_blocker = true;

    // The last shadow ray crossed thin dielectrics, so the ray that competes with it must too.
    arrival.scatters = has_bounces_left(path) || (HAS_GLASS && has_nee(path.previous));
    return arrival;
}
