// One sample from all the scene's lights, and the matching MIS weights for light that a BSDF sample finds.
#include "light/emitters.glsl"
#include "light/environment.glsl"
#include "light/lamps.glsl"
#include "light/bvh.glsl"

LightSample sample_light(vec3 position, float pick, vec2 u) {
    Lights lights = frame.lights;
    LightSample light = NO_LIGHT;
    float probability = 1.0;
    if (pick < lights.bvh_probability) {
        LightNode leaf = lights.nodes.at[pick_leaf(position, pick / lights.bvh_probability, probability)];
        probability *= lights.bvh_probability;
        if (HAS_EMITTERS && leaf.instance != NONE) light = sample_emitter(leaf.instance, leaf.index, position, u);
        else light = sample_lamp(lights.lamps.at[leaf.index], position, u, true);
    } else if (pick < lights.bvh_probability + lights.environment_probability) {
        probability = lights.environment_probability;
        light.direction = sample_environment(frame.environment, u, light.pdf);
        if (light.pdf > 0.0) light.weight = environment_radiance(frame.environment, light.direction) / light.pdf;
    } else if (lights.sun_count > 0u) {
        uint sun = 0u;
        pick -= lights.bvh_probability + lights.environment_probability;
        while (sun + 1u < lights.sun_count && pick >= lights.lamps.at[sun].probability) {
            pick -= lights.lamps.at[sun++].probability;
        }
        probability = lights.lamps.at[sun].probability;
        light = sample_sun(lights.lamps.at[sun], u, true);
    }
    light.weight /= probability;
    light.pdf *= probability;
    return light;
}

// Where a ray was scattered, for MIS against the next-event estimation (NEE) that was done there.
struct PreviousVertex {
    vec3 position;
    float pdf;  // 0 for the camera and for delta lobes, which NEE cannot sample
    bool is_past_blocker;  // the ray has gone on where light stops, so it counts only light that NEE cannot sample
};

bool has_nee(PreviousVertex previous) {
    return previous.pdf > 0.0;
}

float bsdf_mis_weight(PreviousVertex previous, float light_pdf) {
    if (!has_nee(previous)) return 1.0;
    if (HAS_SPLIT_VISIBILITY && previous.is_past_blocker) return light_pdf > 0.0 ? 0.0 : 1.0;
    return mis_weight(previous.pdf, light_pdf);
}

// What a ray that leaves the scene finds.
vec3 distant_light(PreviousVertex previous, vec3 direction) {
    float pdf = has_nee(previous) ? frame.lights.environment_probability * environment_pdf(frame.environment, direction) : 0.0;
    vec3 radiance = environment_radiance(frame.environment, direction) * bsdf_mis_weight(previous, pdf);
    for (uint index = 0u; index < frame.lights.sun_count; index++) {
        Lamp sun = frame.lights.lamps.at[index];
        if (!is_within_sun(sun, direction)) continue;
        radiance += sun_radiance(sun) * bsdf_mis_weight(previous, sun.probability * cone_pdf(sun.size));
    }
    return radiance;
}

// The MIS weight of an emitter's radiance, for the ray that hit it.
float emitter_mis_weight(PreviousVertex previous, Intersection isect, uint primitive, SurfacePoint point) {
    uint emitter = frame.parts.at[isect.part].emitter;
    if (!HAS_EMITTERS || !has_nee(previous) || emitter == NONE) return 1.0;
    uint node = frame.lights.emitter_nodes.at[frame.instances.at[isect.instance].first_emitter + emitter];
    float probability = frame.lights.bvh_probability * leaf_probability(node, previous.position);
    return bsdf_mis_weight(previous, probability * emitter_pdf(isect, primitive, point, previous.position));
}

// The light of the sized lamps that a ray passes within `reach`. They are not in the TLAS, and block nothing.
vec3 lamps_along(PreviousVertex previous, Ray ray, float reach) {
    vec3 radiance = vec3(0.0);
    uint node = 0u;
    while (frame.lights.has_sized_lamps != 0u && node < frame.lights.node_count) {
        LightNode bounds = frame.lights.nodes.at[node];
        vec2 span = sphere_span(bounds.center, bounds.radius, ray.origin, ray.direction);
        bool is_crossed = span.y > 0.0 && span.x < reach;
        if (is_crossed && is_leaf(node) && bounds.instance == NONE && span.x > 0.0) {
            Lamp lamp = frame.lights.lamps.at[bounds.index];
            float height = lamp_cone_height(lamp, previous.position);
            if (height > 0.0) {
                float pdf = frame.lights.bvh_probability * leaf_probability(node, previous.position) * cone_pdf(height);
                radiance += lamp_radiance(lamp, previous.position) * bsdf_mis_weight(previous, pdf);
            }
        }
        node = is_crossed ? node + 1u : bounds.next;
    }
    return radiance;
}
