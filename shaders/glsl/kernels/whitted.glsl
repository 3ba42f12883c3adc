// Shades a pixel without random bounces, front to back. It serves `reflect`, and `raster` once that has found a surface.
#include "air/composite.glsl"
#include "kernels/branches.glsl"
#include "kernels/direct_light.glsl"
#include "kernels/transparency.glsl"
#include "kernels/visible.glsl"

const uint MAX_BRANCHES = 128u;

// How much of a reflection is traced as a mirror. The blurred environment stands in for the rest.
float traced_fraction(float roughness) {
    return 1.0 - smoothstep(0.1, 0.3, roughness);
}

vec3 background(Ray ray, bool shows_suns) {
    vec3 radiance = seen_sky(ray.origin, ray.direction);
    for (uint index = 0u; shows_suns && index < frame.lights.sun_count; index++) {
        Lamp sun = frame.lights.lamps.at[index];
        if (is_within_sun(sun, ray.direction)) radiance += sun_radiance(sun_at(sun, ray.origin)) * moon_face(sun, ray.direction);
    }
    return radiance;
}

// Where a branch meets a surface.
struct ShadingPoint {
    float t;
    Intersection isect;
    SurfacePoint point;
    Surface surface;
    vec3 weight;  // the branch's, times the surface's coverage
    uint beaten;  // as in `Cursor`
};

// A pixel so far.
struct Gathered {
    vec3 radiance;
    vec3 unlit;
};

// In `raster`, rays do not bend, so every face of glass is met as if from outside.
Bsdf whitted_bsdf(Branch branch, ShadingPoint at, bool is_raster) {
    Surface surface = at.surface;
    surface.roughness = max(surface.roughness, MIN_HIGHLIGHT_ROUGHNESS);
    surface.clearcoat_roughness = max(surface.clearcoat_roughness, MIN_HIGHLIGHT_ROUGHNESS);
    surface.ior = relative_ior(dispersed_ior(surface.ior, at.isect, branch.wavelength), branch.media, at.isect, at.point.is_front);
    if (is_raster) surface.ior = max(surface.ior, 1.0 / surface.ior);
    return make_bsdf(surface, at.point.normal, -branch.ray.direction, at.point.is_front || is_raster, has_flag(at.isect, MATERIAL_VOLUME));
}

// Glass that disperses splits white light into a branch for each of red, green and blue.
void add_refraction(inout Branches branches, Branch parent, ShadingPoint at, Bsdf bsdf) {
    bool splits = disperses(at.isect) && parent.wavelength == WHITE_LIGHT;
    [[dont_unroll]] for (uint channel = 0u; channel < (splits ? 3u : 1u); channel++) {
        vec3 weight = at.weight * straight_transmittance(bsdf);
        float eta = bsdf.eta;
        if (splits) {
            parent.wavelength = (2.5 - float(channel)) / 3.0;
            weight *= vec3(equal(uvec3(channel), uvec3(0u, 1u, 2u)));
            float ratio = dispersed_ior(at.surface.ior, at.isect, parent.wavelength) / at.surface.ior;
            eta *= at.point.is_front ? ratio : 1.0 / ratio;
        }
        vec3 direction = bsdf.is_thin ? parent.ray.direction : refract(parent.ray.direction, bsdf.axes[2], 1.0 / eta);
        Branch refracted = child_branch(parent, at.point, at.t, direction, weight);
        refracted.media = media_beyond(parent.media, at.isect, at.point.is_front, at.beaten);
        if (direction != vec3(0.0)) add_branch(branches, refracted);
    }
}

// Returns the light that the surface scatters without further rays. `reflect` adds those rays to `branches`.
vec3 light_surface(inout Branches branches, Branch branch, ShadingPoint at, Bsdf bsdf, bool is_raster) {
    vec2 traced = vec2(0.0);
    if (!is_raster) {
        traced = vec2(traced_fraction(at.surface.roughness), traced_fraction(at.surface.clearcoat_roughness));
        // Inside rough glass there is no environment to stand in.
        if (has_flag(at.isect, MATERIAL_VOLUME) && !at.point.is_front) traced.x = 1.0;
        if (HAS_GLASS && bsdf.glass > 0.0) add_refraction(branches, branch, at, bsdf);
        if (HAS_SPECULAR) add_reflected_branch(branches, branch, at.point, at.t, bsdf.axes[2], at.weight * traced.x * specular_reflectance(bsdf));
        if (HAS_CLEARCOAT) add_reflected_branch(branches, branch, at.point, at.t, bsdf.coat_normal, at.weight * traced.y * bsdf.coat_albedo);
    }
    vec3 ambient = ambient_light(at.point, bsdf, at.surface, traced);
    return ambient + direct_light(at.point, bsdf, innermost(branch.media), is_raster);
}

// The next surface along the branch. In `raster` that is a layer or a sphere, or else the `rasterized` triangle.
Hit next_surface(Branch branch, bool is_raster, Hit rasterized, inout Cursor cursor) {
    if (is_raster && !(HAS_BLENDING || HAS_GLASS || HAS_SPHERES)) return rasterized;
    uint kind = is_raster ? RAY_RASTER : branch.bounce == 0u ? RAY_CAMERA : RAY_BOUNCE;
    uint find = FIND_FRONT_OVER_BACK | FIND_MARKS_IN_ORDER | find_left_volume(branch.media);
    if (branch.bounce == 0u) find |= FIND_SEEN_SIDE;
    Hit hit = find_surface(branch.ray, ray_options(kind, 0u), find, cursor);
    return is_raster && hit.instance == NONE ? rasterized : hit;
}

// Follows one straight ray through its blended layers, and in `raster` through glass too.
void gather_branch(inout Branches branches, Branch branch, bool is_raster, Hit rasterized, float foreground_blocker, inout Gathered gathered) {
    vec3 direction = branch.ray.direction;
    Cursor cursor = START_OF_RAY;
    float reached = 0.0;
    for (uint layer = 0u; layer < MAX_LAYERS; layer++) {
        // Go to the next surface.
        Hit hit = next_surface(branch, is_raster, rasterized, cursor);
        float end = hit.instance == NONE ? FAR_AWAY : hit.t;
        // This stays out of the weight, by which branches are ranked and dropped.
        float scale = radiance_scale_to_camera(branch.media);
        vec3 air = vec3(0.0);
        if (HAS_FOG || HAS_AIR) composite_air(branch.ray, reached, end, reached, innermost(branch.media), branch.weight, air);
        gathered.radiance += scale * air;
        if (hit.instance == NONE) {
            if (HAS_VOLUMES) branch.weight *= endless_transmittance(branch.media);
            // Past a bounce, a sun has already been counted as a highlight.
            if (!DRAWS_AOV) gathered.radiance += scale * see_through(direction, branch.weight) * background(branch.ray, branch.bounce == 0u);
            return;
        }
        branch.weight *= medium_transmittance(innermost(branch.media), max(hit.t - reached, 0.0));
        reached = hit.t;

        // Read it, and leave the branch what it does not cover.
        Intersection isect = resolve_hit(hit);
        SurfacePoint point = point_at(isect, direction);
        clear_coincident(point, hit, direction, cursor);
        if (branch.bounce == 0u) bring_forward(point, foreground_blocker, hit, direction);
        Footprint footprint = footprint_of(isect, point, direction, advance(branch.cone, hit.t).width, true);
        bool is_blended = HAS_BLENDING && has_flag(isect, MATERIAL_BLEND);
        vec3 weight = branch.weight * (is_blended ? coverage(isect, direction) : 1.0);
        branch.weight = is_blended ? branch.weight - weight : vec3(0.0);
        if (HAS_FOG) fade_at(point.position, weight, gathered.radiance);
        ShadingPoint at = ShadingPoint(hit.t, isect, point, surface_at(isect, point, direction, footprint, false), weight, cursor.beaten);

        // Shade it.
        if (DRAWS_AOV) {
            gathered.radiance += weight * aov_value(point, at.surface);
        } else if (HAS_UNLIT && has_flag(isect, MATERIAL_UNLIT)) {
            gathered.unlit += scale * weight * at.surface.base_color;
        } else {
            gathered.radiance += scale * weight * at.surface.emission;
            if (branch.bounce < frame.bounces) {
                Bsdf bsdf = whitted_bsdf(branch, at, is_raster);
                Branch arriving = branch;
                if (HAS_GLASS && is_raster && bsdf.glass > 0.0) {
                    branch.weight += weight * straight_transmittance(bsdf);
                    branch.media = media_beyond(branch.media, isect, point.is_front, cursor.beaten);
                    if (!is_blended) step_past(branch.ray, hit, cursor);
                }
                // The light that is found for a volume's surface is that of its outside.
                if (HAS_VOLUMES && !point.is_front) scale = radiance_scale_to_camera(media_beyond(arriving.media, isect, false, cursor.beaten));
                gathered.radiance += scale * weight * light_surface(branches, arriving, at, bsdf, is_raster);
            }
        }
        if (!(HAS_BLENDING || (HAS_GLASS && is_raster)) || !exceeds(max_component(branch.weight), MIN_TRANSMITTANCE)) return;
    }
}

// With `is_raster`, `rasterized` is the opaque surface behind the layers, and rays neither bend nor bounce.
Gathered shade_whitted(Ray ray, bool is_raster, Hit rasterized) {
    sight_direction = ray.direction;
    Foreground foreground = skip_to_foreground(ray);
    if (foreground.hit.instance != NONE) rasterized = foreground.hit;
    // A little past the surface, so that a mark on it shows.
    if (is_raster && rasterized.instance != NONE) ray.t_max = min(ray.t_max, rasterized.t + coincidence_window(rasterized, ray.direction));
    Branch branch = Branch(ray, vec3(1.0), camera_media(), camera_cone(), WHITE_LIGHT, 0u, 0u);
    Branches branches;
    branches.next = branch;
    branches.next.weight = vec3(0.0);
    branches.count = 0u;

    Gathered gathered = Gathered(vec3(0.0), vec3(0.0));
    for (uint count = 0u; count < MAX_BRANCHES; count++) {
        gather_branch(branches, branch, is_raster, rasterized, foreground.blocker, gathered);
        if (is_raster || !take_branch(branches, branch)) break;
    }
    return gathered;
}
