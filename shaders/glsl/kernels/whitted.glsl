// Shades a pixel without randomness, front to back. It serves `reflect`, and `raster` once that has found a surface.
#include "kernels/direct_light.glsl"
#include "kernels/visible.glsl"
#include "lib/camera.glsl"
#include "light/fog.glsl"

// A ray whose light has yet to be gathered.
struct Branch {
    Ray ray;
    vec3 weight;
    vec3 absorption;
    RayCone cone;
    float layers_after;
    uint bounce;
};

const uint MAX_STACK_DEPTH = 8u;
const uint MAX_BRANCHES = 128u;
const float MIN_WEIGHT = 0.002;

struct Branches {
    Branch waiting[MAX_STACK_DEPTH];
    uint count;
};

// The strongest branch goes on at once in `next`, and the others wait, so that it is never one that gets dropped.
void add_branch(inout Branches branches, inout Branch next, Branch branch) {
    if (max_component(branch.weight) < MIN_WEIGHT) return;
    if (max_component(branch.weight) > max_component(next.weight)) {
        Branch weaker = next;
        next = branch;
        branch = weaker;
    }
    if (max_component(branch.weight) > 0.0 && branches.count < MAX_STACK_DEPTH) branches.waiting[branches.count++] = branch;
}

Branch scattered(Branch parent, SurfacePoint point, float t, vec3 direction, vec3 weight) {
    Ray ray = spawn_ray(point, direction);
    return Branch(ray, weight, parent.absorption, advance(parent.cone, t), 0.0, parent.bounce + 1u);
}

// How much of a reflection is traced as a mirror. The blurred environment stands in for the rest.
float traced_fraction(float roughness) {
    return 1.0 - smoothstep(0.1, 0.3, roughness);
}

vec3 background(vec3 direction, bool shows_suns) {
    vec3 radiance = environment_radiance(frame.environment, direction);
    for (uint index = 0u; shows_suns && index < frame.lights.sun_count; index++) {
        Lamp sun = frame.lights.lamps.at[index];
        if (is_within_sun(sun, direction)) radiance += sun_radiance(sun);
    }
    return radiance;
}

// With `is_raster`, `rasterized` is the opaque surface behind the layers, and rays neither bend nor bounce.
vec3 shade_whitted(Ray camera, bool is_raster, Hit rasterized) {
    Branches branches;
    branches.count = 0u;
    Branch branch = Branch(camera, vec3(1.0), vec3(0.0), camera_cone(), 0.0, 0u);
    // A little past the surface, so that a decal on it shows.
    if (is_raster) branch.ray.t_max = min(camera.t_max, rasterized.t * 1.00001);
    bool has_layers = HAS_BLENDING || HAS_GLASS, is_in_volume = false;
    vec3 radiance = vec3(0.0);

    for (uint step = 0u; step < MAX_BRANCHES; step++) {
        vec3 direction = branch.ray.direction;
        Hit hit = MISS;
        if (!is_raster || has_layers || HAS_SPHERES) {
            uint kind = is_raster ? RAY_RASTER : branch.bounce == 0u ? RAY_CAMERA : RAY_BOUNCE;
            RayOptions options = RayOptions(kind, 0u, branch.layers_after);
            hit = trace_visible(branch.ray, options, branch.bounce == 0u && !is_in_volume);
        }
        if (is_raster && hit.instance == NONE) hit = rasterized;
        float reach = hit.instance == NONE ? FAR_AWAY : hit.t;
        if (HAS_FOG) cross_fog(branch.ray, branch.layers_after, reach, branch.weight, radiance);

        Branch next = branch;
        next.weight = vec3(0.0);
        if (hit.instance == NONE) {
            // Past a bounce, a sun has already been counted as a highlight.
            if (!DRAWS_AOV) radiance += branch.weight * background(direction, branch.bounce == 0u);
        } else {
            if (HAS_GLASS) branch.weight *= exp(-branch.absorption * max(hit.t - branch.layers_after, 0.0));
            Intersection isect = resolve_hit(hit);
            SurfacePoint point = point_at(isect, direction);
            Surface surface = surface_at(isect, point, direction, advance(branch.cone, hit.t).width, false);
            float covered = HAS_BLENDING && has_flag(isect, MATERIAL_BLEND) ? coverage(isect, direction) : 1.0;
            vec3 weight = branch.weight * covered;
            Branch behind = branch;
            behind.weight -= weight;
            behind.layers_after = just_after(hit.t);

            bool is_unlit = has_flag(isect, MATERIAL_UNLIT);
            vec3 own = is_unlit ? surface.base_color : surface.emission;
            radiance += weight * (DRAWS_AOV ? aov_value(point, surface) : own);
            if (!DRAWS_AOV && !is_unlit && branch.bounce < frame.bounces) {
                Surface glinting = surface;
                glinting.roughness = max(surface.roughness, MIN_HIGHLIGHT_ROUGHNESS);
                glinting.clearcoat_roughness = max(surface.clearcoat_roughness, MIN_HIGHLIGHT_ROUGHNESS);
                bool has_volume = has_flag(isect, MATERIAL_VOLUME);
                Bsdf bsdf = make_bsdf(glinting, point.normal, -direction, point.is_front || is_raster, has_volume);
                vec2 traced = is_raster ? vec2(0.0)
                    : vec2(traced_fraction(surface.roughness), traced_fraction(surface.clearcoat_roughness));
                // Inside rough glass there is no environment to stand in.
                if (!is_raster && has_volume && !point.is_front) traced.x = 1.0;
                radiance += weight * ambient_light(bsdf, surface, traced);

                if (HAS_GLASS && bsdf.glass > 0.0) {
                    vec3 through = weight * straight_transmittance(bsdf);
                    vec3 absorption = absorption_beyond(isect, point, branch.absorption);
                    if (is_raster) {
                        behind.weight += through;
                        behind.absorption = absorption;
                        if (has_volume) is_in_volume = point.is_front;
                    } else {
                        vec3 onward = bsdf.is_thin ? direction : refract(direction, bsdf.axes[2], 1.0 / bsdf.eta);
                        Branch refracted = scattered(branch, point, hit.t, onward, through);
                        refracted.absorption = absorption;
                        add_branch(branches, next, refracted);
                    }
                }
                if (HAS_SPECULAR && !is_raster) {
                    vec3 share = weight * traced.x * specular_reflectance(bsdf);
                    vec3 mirrored = reflect(direction, bsdf.axes[2]);
                    add_branch(branches, next, scattered(branch, point, hit.t, mirrored, share));
                }
                if (HAS_CLEARCOAT && !is_raster) {
                    vec3 share = weight * traced.y * bsdf.coat_albedo;
                    vec3 mirrored = reflect(direction, bsdf.coat_normal);
                    add_branch(branches, next, scattered(branch, point, hit.t, mirrored, share));
                }
                radiance += weight * direct_light(bsdf, point, is_raster);
            }
            if (has_layers && is_raster) next = behind;
            else if (has_layers) add_branch(branches, next, behind);
        }

        if (max_component(next.weight) > 0.0) branch = next;
        else if (!is_raster && branches.count > 0u) branch = branches.waiting[--branches.count];
        else break;
    }
    return radiance;
}
