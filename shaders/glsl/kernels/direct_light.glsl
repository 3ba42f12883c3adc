// Light at one surface for the modes without random bounces: every lamp in turn, and ambient light.
#include "ambient/gather.glsl"
#include "bsdf/scatter.glsl"
#include "light/ambient.glsl"
#include "light/emitters.glsl"
#include "light/lamps.glsl"
#include "light/receiving.glsl"
#include "light/shadow.glsl"

const uint SOFT_SHADOW_RAYS = 4u;
// Up to this many emitters each get a shadow ray. More share this many, by the light BVH.
const uint MAX_EMITTER_RAYS = 16u;
// A point light would be invisible in a perfect mirror, and players expect a glint.
const float MIN_HIGHLIGHT_ROUGHNESS = 0.06;

// The light of one of the emitters' rays. An emitter acts as a point that moves with each sample, the same for all pixels.
LightSample emitter_as_lamp(uint ray, Receiver receiver, uint seed) {
    uint node;
    float expected_rays = 1.0;
    if (frame.lights.emitter_count <= MAX_EMITTER_RAYS) {
        node = frame.lights.emitter_nodes.at[ray];
    } else {
        float pick = (float(ray) + sobol_point(launch.sample_index, seed).x) / float(MAX_EMITTER_RAYS);
        node = pick_leaf(frame.lights.emitter_root, receiver, NONE, min(pick, BELOW_ONE), expected_rays);
        expected_rays *= float(MAX_EMITTER_RAYS);
        if (expected_rays == 0.0) return NO_LIGHT;
    }
    LightNode leaf = frame.lights.nodes.at[node];
    LightSample light = sample_emitter(leaf.instance, leaf.index, receiver.position, launch.jitter);
    // Close up, a point would be far brighter than the surface it stands for. The ambient probes find the rest.
    float cosine = receiver.normal == NONE ? 1.0 : abs(dot(receiver_normal(receiver), light.direction));
    if (light.pdf > 0.0) light.weight *= mis_weight(light.pdf, cosine / PI);
    light.weight /= expected_rays;
    return light;
}

// With `is_soft`, a light with a size casts several shadow rays.
// One loop, with no copy of `frame.lights`: otherwise the emulated pipelines of NVIDIA's 580 driver end it early.
vec3 direct_light(SurfacePoint point, Bsdf bsdf, uint medium, bool is_soft) {
    uint seed = start_sampler(current_pixel(), 0u, frame.seed).seed;
    vec3 radiance = vec3(0.0);
    for (uint step = 0u; step < SOFT_SHADOW_RAYS * (frame.lights.lamp_count + min(frame.lights.emitter_count, HAS_EMITTERS ? MAX_EMITTER_RAYS : 0u));) {
        uint index = step / SOFT_SHADOW_RAYS, ray = step % SOFT_SHADOW_RAYS;
        bool is_emitter = HAS_EMITTERS && index >= frame.lights.lamp_count;
        uint rays = is_soft && !is_emitter && frame.lights.lamps.at[index].size > 0.0 ? SOFT_SHADOW_RAYS : 1u;
        step += SOFT_SHADOW_RAYS / rays;

        // Sample the light.
        vec2 u = rays > 1u ? sobol_point(launch.sample_index * rays + ray, seed) : vec2(0.0);
        LightSample light;
        if (is_emitter) light = emitter_as_lamp(index - frame.lights.lamp_count, receiver_at(point, bsdf), seed);
        else if (index < frame.lights.sun_count) light = sample_sun(sun_at(frame.lights.lamps.at[index], point.position), u, is_soft);
        else light = sample_lamp(frame.lights.lamps.at[index], point.position, u, is_soft);
        if (!exceeds(max_component(light.weight), 0.0)) continue;

        // Rays show what lies behind glass and the reflections of emitters and particles, so here those light only the diffuse lobes.
        light.pdf = 0.0;
        LightResponse response = respond_to_light(point, bsdf, light);
        bool is_behind_glass = HAS_GLASS && bsdf.glass > 0.0 && dot(light.direction, point.normal) <= 0.0;
        vec3 scattered = response.scattering.value;
        bool is_seen_by_rays = is_emitter || (HAS_PARTICLES && frame.lights.lamps.at[index].spread > 0.0);
        if ((is_seen_by_rays && dot(light.direction, point.normal) > 0.0) || is_behind_glass) scattered = evaluate_diffuse(bsdf, light.direction, false).value;
        if (!exceeds(max_component(scattered), 0.0)) continue;

        RayOptions options = ray_options(RAY_SHADOW | crossing_flags(CROSSES_ALL), 0u);
        vec3 passed = trace_transmittance(make_shadow_ray(shadow_ray(response.shadow_origin, light), options, medium));
        radiance += light.weight * scattered * passed / float(rays);
    }
    return radiance;
}

// All that the specular and glass lobes reflect.
vec3 specular_reflectance(Bsdf bsdf) {
    if (!HAS_GLASS || bsdf.glass <= 0.0) return bsdf.specular_albedo;
    return bsdf.specular_albedo + bsdf.glass * glass_fresnel(bsdf, bsdf.wo.z);
}

// `traced` is the fraction of the base's and of the coat's reflection that rays take care of.
vec3 ambient_light(SurfacePoint point, Bsdf bsdf, Surface surface, vec2 traced) {
    Ambient ambient = ambient_at(offset_from_surface(point, point.normal), point.normal, bsdf.is_card ? bsdf.geometric_normal : bsdf.normal);
    vec3 albedo = bsdf.diffuse + bsdf.sheen_albedo, sky = albedo * diffuse_ambient(bsdf.normal);
    if (HAS_SPECULAR) {
        // A rough lobe leans from the mirror direction towards the normal (Lagarde and de Rousiers 2014).
        vec3 mirrored = normalize(mix(reflect(-bsdf.view, bsdf.axes[2]), bsdf.axes[2], square(surface.roughness)));
        vec3 reflectance = (1.0 - traced.x) * specular_reflectance(bsdf);
        sky += reflectance * glossy_ambient(mirrored, surface.roughness);
        albedo += reflectance;
    }
    if (HAS_CLEARCOAT) {
        float reflectance = (1.0 - traced.y) * bsdf.coat_albedo;
        sky += reflectance * glossy_ambient(reflect(-bsdf.view, bsdf.coat_normal), surface.clearcoat_roughness);
        albedo += reflectance;
    }
    vec3 radiance = ambient.front.a * sky + ambient.front.rgb * albedo;
    if (HAS_DIFFUSE_TRANSMISSION && bsdf.translucency != vec3(0.0)) {
        radiance += bsdf.translucency * (ambient.back.a * diffuse_ambient(-bsdf.normal) + ambient.back.rgb);
    }
    return radiance * surface.occlusion;
}
