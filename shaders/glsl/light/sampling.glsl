// One sample from all the scene's lights, and the matching MIS weights for light that a BSDF sample finds.
//
// In `realtime`, MIS takes each light as if it were the only one. Any weights that add up to 1 are unbiased, and these
// need no second descent of the light BVH, nor any knowledge of how the light was picked.
#include "lib/camera.glsl"
#include "light/bvh.glsl"
#include "light/crossing.glsl"
#include "light/emitters.glsl"
#include "light/environment.glsl"
#include "light/lamps.glsl"
#include "material/media.glsl"

// How samples are shared between the light BVH and the distant lights, at one receiver.
struct LightChoice {
    float bvh_probability;
    float distant_scale;  // on the probability of the environment and of each sun
    vec3 normal;          // suns behind it get no samples; 0 if all do
    uint region;          // as in `Descent`
};

float sun_probability(Lamp sun, LightChoice choice) {
    bool is_hidden = dot(choice.normal, sun.direction) > sine_of(1.0 - sun.size) + 1e-3;
    return is_hidden ? 0.0 : sun.probability * choice.distant_scale;
}

// Gives the distant lights all the samples that the light BVH does not get, for which it has the weight `bvh`.
LightChoice share_with_distant_lights(float bvh, vec3 normal) {
    LightChoice choice = LightChoice(bvh, 1.0, normal, NONE);
    float total = bvh + frame.lights.environment_probability;
    for (uint sun = 0u; sun < frame.lights.sun_count; sun++) total += sun_probability(frame.lights.lamps.at[sun], choice);
    choice.distant_scale = 1.0 / max(total, 1e-30);
    choice.bvh_probability = bvh * choice.distant_scale;
    return choice;
}

// Where one kind of light cannot reach, the other takes its samples.
LightChoice choose_lights(Receiver receiver) {
    float bvh = frame.lights.bvh_probability;
    // In `realtime` a smooth environment has given up its samples, so the probabilities do not add up yet.
    if (!HAS_LIGHT_BVH || (bvh == 0.0 && !IS_DENOISED) || bvh == 1.0) return LightChoice(bvh, 1.0, vec3(0.0), NONE);
    vec3 normal = receiver_normal(receiver);
    return share_with_distant_lights(may_reach(receiver.position, normal) ? bvh : 0.0, normal);
}

// A light sample, and which light it is from.
struct PickedLight {
    LightSample light;
    float probability;
    uint leaf;     // NONE for a distant light
    bool is_lamp;  // a point, spot or directional light
};

PickedLight pick_light(Receiver receiver, LightChoice choice, float pick, vec2 u) {
    float environment_probability = frame.lights.environment_probability * choice.distant_scale;
    LightSample light = NO_LIGHT;
    float probability = 0.0;
    uint node = NONE;
    bool is_lamp = false;
    if (HAS_LIGHT_BVH && pick < choice.bvh_probability) {
        node = pick_leaf(0u, receiver, choice.region, pick / choice.bvh_probability, probability);
        LightNode leaf = frame.lights.nodes.at[node];
        probability *= choice.bvh_probability;
        is_lamp = leaf.instance == NONE;
        if (probability == 0.0) return PickedLight(NO_LIGHT, 0.0, NONE, false);
        if (HAS_EMITTERS && !is_lamp) light = sample_emitter(leaf.instance, leaf.index, receiver.position, u);
        // While its successor compiles, a kernel may meet emitters that it cannot sample.
        else if (HAS_LAMPS && is_lamp) light = sample_lamp(frame.lights.lamps.at[leaf.index], receiver.position, u, true);
    } else if (pick < choice.bvh_probability + environment_probability) {
        probability = environment_probability;
        light.direction = sample_environment(frame.environment, u, light.pdf);
        if (light.pdf > 0.0) light.weight = environment_radiance(frame.environment, light.direction) / light.pdf;
    } else if (frame.lights.sun_count > 0u) {
        pick -= choice.bvh_probability + environment_probability;
        uint sun = 0u;
        probability = sun_probability(frame.lights.lamps.at[0], choice);
        while (sun + 1u < frame.lights.sun_count && pick >= probability) {
            pick -= probability;
            probability = sun_probability(frame.lights.lamps.at[++sun], choice);
        }
        light = sample_sun(sun_at(frame.lights.lamps.at[sun], receiver.position), u, true);
        is_lamp = true;
    }
    if (probability == 0.0) return PickedLight(NO_LIGHT, 0.0, NONE, false);
    light.weight /= probability;
    if (!IS_DENOISED) light.pdf *= probability;
    return PickedLight(light, probability, node, is_lamp);
}

LightSample sample_light(Receiver receiver, float pick, vec2 u) {
    return pick_light(receiver, choose_lights(receiver), pick, u).light;
}

// Whether NEE gets all the light of sized lamps in a direction that the BSDF samples with this density. In `realtime`
// that spares the rays of wide lobes their search for lamps.
bool leaves_lamps_to_nee(float bsdf_pdf) {
    return IS_DENOISED && bsdf_pdf > 0.0 && bsdf_pdf < 2.0;
}

// Where a ray was scattered, for MIS against the next-event estimation (NEE) that was done there.
struct PreviousVertex {
    Receiver receiver;
    float pdf;  // 0 for the camera and for delta lobes, which NEE cannot sample
    bool is_past_blocker;  // the ray has gone on where light stops, so it counts only light that NEE cannot sample
    uint crossed;          // what a shadow ray would have had to cross since, or NONE if those from there cross no solids
};

PreviousVertex previous_vertex(Receiver receiver, float pdf, bool crosses_solids) {
    return PreviousVertex(receiver, pdf, false, crosses_solids ? CROSSES_THIN : NONE);
}

bool has_nee(PreviousVertex previous) {
    return previous.pdf > 0.0;
}

// Whether the ray has been bent by glass that the previous vertex's shadow rays may cross.
bool is_bent(PreviousVertex previous) {
    return HAS_GLASS && previous.crossed != NONE && previous.crossed > CROSSES_THIN;
}

float bsdf_mis_weight(PreviousVertex previous, float light_pdf) {
    if (!has_nee(previous) || light_pdf == 0.0) return 1.0;
    // This light's shadow rays would have been blocked on the way.
    if (is_bent(previous) && previous.crossed > light_crossing(light_pdf)) return 1.0;
    if (HAS_SPLIT_VISIBILITY && previous.is_past_blocker) return 0.0;
    return mis_weight(previous.pdf, light_pdf);
}

// What a ray that leaves the scene finds.
vec3 distant_light(PreviousVertex previous, vec3 direction) {
    LightChoice choice = choose_lights(previous.receiver);
    float probability = frame.lights.environment_probability * choice.distant_scale;
    if (IS_DENOISED) probability = float(frame.lights.environment_probability > 0.0);
    float pdf = has_nee(previous) ? probability * environment_pdf(frame.environment, direction) : 0.0;
    vec3 origin = previous.receiver.position;
    bool shows_detail = HAS_SKY_DETAIL && !has_nee(previous);
    vec3 radiance = shows_detail ? seen_sky(origin, direction) : environment_radiance(frame.environment, direction) * bsdf_mis_weight(previous, pdf);
    for (uint index = 0u; index < frame.lights.sun_count; index++) {
        Lamp sun = frame.lights.lamps.at[index];
#if defined(MIN_CAUSTIC_SUN_SIZE)
        // No shadow ray finds a sun in water, and the rare path that did would light a whole froxel. So it is made wider.
        bool is_caustic = sun.size > 0.0 && bsdf_mis_weight(previous, cone_pdf(sun.size)) == 1.0;
        if (is_caustic && sun.size < MIN_CAUSTIC_SUN_SIZE) {
            sun.size = MIN_CAUSTIC_SUN_SIZE;
            if (is_within_sun(sun, direction)) radiance += sun_radiance(sun_at(sun, origin));
            continue;
        }
#endif
        if (!is_within_sun(sun, direction)) continue;
        probability = IS_DENOISED ? 1.0 : sun_probability(sun, choice);
        float face = shows_detail ? moon_face(sun, direction) : 1.0;
        radiance += sun_radiance(sun_at(sun, origin)) * face * bsdf_mis_weight(previous, probability * cone_pdf(sun.size));
    }
    return radiance;
}

float local_light_probability(uint node, Receiver receiver) {
    return IS_DENOISED ? 1.0 : choose_lights(receiver).bvh_probability * descent_probability(descent_to(node, receiver, NONE));
}

// The MIS weight of an emitter's radiance, for the ray that hit it.
float emitter_mis_weight(PreviousVertex previous, Intersection isect, uint primitive, SurfacePoint point) {
    uint emitter = frame.parts.at[isect.part].emitter;
    if (!HAS_EMITTERS || !has_nee(previous) || emitter == NONE) return 1.0;
    uint node = frame.lights.emitter_nodes.at[frame.instances.at[isect.instance].first_emitter + emitter];
    float pdf = emitter_pdf(isect, cell_at(isect, primitive), point, previous.receiver.position);
    return bsdf_mis_weight(previous, local_light_probability(node, previous.receiver) * pdf);
}

// The light of the sized lamps that a ray passes within `reach`. They are not in the TLAS, and block nothing.
// Their edges are as soft as `blur` is wide.
vec3 lamps_along(PreviousVertex previous, Ray ray, float reach, uint medium, RayCone blur) {
    vec3 radiance = vec3(0.0), origin = previous.receiver.position;
    if (leaves_lamps_to_nee(previous.pdf)) {
        if (!is_bent(previous)) return radiance;
        previous.pdf = 1e-30;
    }
    uint node = 0u;
    while (HAS_LAMPS && frame.lights.has_sized_lamps != 0u && node < frame.lights.emitter_root) {
        LightNode bounds = frame.lights.nodes.at[node];
        float softness = blur.width > 0.0 ? advance(blur, distance(bounds.center, ray.origin) + bounds.radius).width : 0.0;
        vec2 span = sphere_span(bounds.center, bounds.radius + softness, ray.origin, ray.direction);
        bool is_crossed = span.y > 0.0 && span.x < reach;
        if (is_crossed && is_leaf(node) && span.x > 0.0) {
            Lamp lamp = frame.lights.lamps.at[bounds.index];
            float height = lamp_cone_height(lamp, origin), covered = softness > 0.0 ? soft_coverage(lamp, ray, softness) : 1.0;
            if (height > 0.0) {
                float pdf = has_nee(previous) ? local_light_probability(node, previous.receiver) * cone_pdf(height) : 0.0;
                radiance += covered * lamp_radiance(lamp, origin) * medium_transmittance(medium, span.x) * bsdf_mis_weight(previous, pdf);
            }
        }
        node = is_crossed ? node + 1u : bounds.next;
    }
    return radiance;
}
