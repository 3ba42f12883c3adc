// Light at one surface for the modes without random bounces: every lamp in turn, and the blurred environment.
#include "bsdf/scatter.glsl"
#include "light/ambient.glsl"
#include "light/emitters.glsl"
#include "light/lamps.glsl"
#include "light/shadow.glsl"

const uint SOFT_SHADOW_RAYS = 4u;
// A point light would be invisible in a perfect mirror, and players expect a glint.
const float MIN_HIGHLIGHT_ROUGHNESS = 0.06;

// An emitter acts as a point that moves with each sample, the same for all pixels.
LightSample emitter_as_lamp(uint node, vec3 position) {
    LightNode leaf = frame.lights.nodes.at[node];
    LightSample light = sample_emitter(leaf.instance, leaf.index, position, launch.jitter);
    // Close up, a point would be far brighter than the surface it stands for.
    if (light.pdf > 0.0) light.weight /= sqrt(1.0 + square(1.0 / (PI * light.pdf)));
    return light;
}

// With `is_soft`, a light with a size casts several shadow rays.
// One loop, with no copy of `frame.lights`: otherwise the emulated pipelines of NVIDIA's 580 driver end it early.
vec3 direct_light(Bsdf bsdf, SurfacePoint point, bool is_soft) {
    uint seed = start_sampler(current_pixel(), 0u, frame.seed).seed;
    vec3 radiance = vec3(0.0);
    for (uint step = 0u; step < SOFT_SHADOW_RAYS * (frame.lights.lamp_count + frame.lights.brightest_count);) {
        uint index = step / SOFT_SHADOW_RAYS, ray = step % SOFT_SHADOW_RAYS;
        bool is_emitter = HAS_EMITTERS && index >= frame.lights.lamp_count;
        uint rays = is_soft && !is_emitter && frame.lights.lamps.at[index].size > 0.0 ? SOFT_SHADOW_RAYS : 1u;
        step += SOFT_SHADOW_RAYS / rays;

        vec2 u = rays > 1u ? sobol_point(launch.sample_index * rays + ray, seed) : vec2(0.0);
        LightSample light;
        uint emitter = index - frame.lights.lamp_count;
        if (is_emitter) light = emitter_as_lamp(frame.lights.brightest_emitters.at[emitter], point.position);
        else if (index < frame.lights.sun_count) light = sample_sun(frame.lights.lamps.at[index], u, is_soft);
        else light = sample_lamp(frame.lights.lamps.at[index], point.position, u, is_soft);
        if (dot(light.direction, point.normal) <= 0.0 || !(max_component(light.weight) > 0.0)) continue;

        // An emitter's own reflection is traced, or left to the environment.
        vec3 scattered = is_emitter ? bsdf.diffuse * (max(dot(bsdf.normal, light.direction), 0.0) / PI)
            : evaluate_bsdf(bsdf, light.direction).value;
        if (!(max_component(scattered) > 0.0)) continue;
        vec3 passed = transmittance(shadow_ray(point, light), RayOptions(RAY_SHADOW, 0u, 0.0), true);
        radiance += light.weight * scattered * passed / float(rays);
    }
    return radiance;
}

// All that the specular and glass lobes reflect.
vec3 specular_reflectance(Bsdf bsdf) {
    if (!HAS_GLASS || bsdf.glass <= 0.0) return bsdf.specular_albedo;
    return bsdf.specular_albedo + bsdf.glass * glass_fresnel(bsdf, bsdf.wo.z);
}

// `traced` is the share of the base's and of the coat's reflection that rays take care of.
vec3 ambient_light(Bsdf bsdf, Surface surface, vec2 traced) {
    vec3 radiance = (bsdf.diffuse + bsdf.sheen_albedo) * diffuse_ambient(bsdf.normal);
    if (HAS_SPECULAR) {
        // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers 2014).
        vec3 mirrored = normalize(mix(reflect(-bsdf.view, bsdf.axes[2]), bsdf.axes[2], square(surface.roughness)));
        radiance += (1.0 - traced.x) * specular_reflectance(bsdf) * glossy_ambient(mirrored, surface.roughness);
    }
    if (HAS_CLEARCOAT) {
        vec3 mirrored = reflect(-bsdf.view, bsdf.coat_normal);
        radiance += (1.0 - traced.y) * bsdf.coat_albedo * glossy_ambient(mirrored, surface.clearcoat_roughness);
    }
    return radiance * surface.occlusion;
}
