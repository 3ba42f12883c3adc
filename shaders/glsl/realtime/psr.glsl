// Primary surface replacement (PSR): a surface that is seen through mirrors and glass goes into the G-buffer at the
// place where its image appears.
#include "realtime/signals.glsl"
#include "path/integrator.glsl"
#include "material/curvature.glsl"
#include "material/motion.glsl"

struct Psr {
    float distance;   // to the first surface
    float beyond;     // from the first surface onwards
    float curvature;  // the maximum along the chain
    vec3 motion;      // of the first surface
    uint mirror;      // the packed normal of the last reflection, or NONE
    uint chain_id;    // as in `GBuffer`
};

// The events that blended surfaces add to a chain. Reflection is 0, and transmission is 1.
const uint THROUGH_A_BLEND = 2u;
const uint MEAN_OF_LAYERS = 3u;

const Psr UNOBSTRUCTED = Psr(0.0, 0.0, 0.0, vec3(0.0), NONE, SEEN_DIRECTLY);

Signal signal_of(uint index) {
    return RealtimeJobs(launch.job).at[0].signals[index];
}

// The index of a storage image must be uniform, and a driver may regroup threads whenever they trace.
#define ON_IMAGES_OF(signal, own) [[unroll]] for (uint own = BASE; own <= GLOSS; own++) if (own == signal)

// By the mirror equation, a curved surface shrinks the virtual image and brings it closer. Concave ones count as
// convex.
float magnification(Psr psr, float distance) {
    return 1.0 / (1.0 + 2.0 * psr.curvature * distance);
}

vec3 motion_at(Vertex vertex) {
    return previous_position(vertex.isect, vertex.point) - vertex.point.position;
}

uint extend_chain(uint chain_id, uint turn) {
    return max(hash(chain_id, turn) >> 8, SEEN_DIRECTLY + 1u);
}

void extend_psr(inout Psr psr, Vertex vertex) {
    float distance = min(vertex.distance, SKY_DEPTH);
    if (psr.chain_id != SEEN_DIRECTLY) {
        psr.beyond += distance;
    } else {
        psr.distance = distance;
        if (vertex.distance < FAR_AWAY) psr.motion = motion_at(vertex);
    }
}

void note_delta_bounce(inout Psr psr, Vertex vertex, Bsdf bsdf, BsdfSample next) {
    if (!(next.is_transmitted && bsdf.is_thin)) {
        psr.curvature = max(psr.curvature, curvature_at(vertex.isect, vertex.point));
    }
    if (!next.is_transmitted) psr.mirror = pack_direction(vertex.point.normal);
    psr.chain_id = extend_chain(psr.chain_id, uint(next.is_transmitted));
}

// The fraction of the distance to a rough reflection's virtual image that lies behind the surface. `distance` is the
// hit distance of the specular ray.
float reflection_reach(Psr psr, float distance) {
    distance = min(distance, SKY_DEPTH);
    float behind = distance * magnification(psr, distance);
    return behind / (behind + psr.distance + psr.beyond * magnification(psr, psr.beyond));
}

void store_geometry(uint signal, GBuffer gbuffer, vec3 motion) {
    ivec2 pixel = ivec2(current_pixel());
    vec4 scaled_motion = vec4(clamp(motion / max(gbuffer.depth, 1e-30), -1e4, 1e4), 0.0);
    ON_IMAGES_OF(signal, own) {
        store_gbuffer(signal_of(own).gbuffer, pixel, gbuffer);
        imageStore(half_images[signal_of(own).motion], pixel, scaled_motion);
    }
}

void store_albedo(uint signal, vec3 albedo) {
    vec4 clamped = vec4(is_finite(albedo) ? clamp(albedo, MIN_ALBEDO, 1e4) : vec3(MIN_ALBEDO), 0.0);
    ON_IMAGES_OF(signal, own) imageStore(half_images[signal_of(own).albedo], ivec2(current_pixel()), clamped);
}

// Writes `vertex` to the G-buffer of `signal`. A black albedo marks the signal as absent.
void store_surface(uint signal, Psr psr, Vertex vertex, vec3 albedo, float roughness) {
    ivec2 pixel = ivec2(current_pixel());
    float scale = magnification(psr, psr.beyond);
    float slant = dot(camera_ray(vec2(pixel) + launch.jitter, vec2(0.0)).direction, frame.camera.forward);
    float depth = (psr.distance + scale * psr.beyond) * slant;
    GBuffer gbuffer = GBuffer(depth, frame.camera.forward, frame.camera.forward, roughness, psr.chain_id);
    vec3 motion = psr.motion;
    if (vertex.distance < FAR_AWAY) {
        gbuffer.normal = normalize_or(vertex.surface.normal, vertex.point.normal);
        gbuffer.geometric_normal = vertex.point.normal;
        if (psr.chain_id != SEEN_DIRECTLY) {
            vec3 seen = motion_at(vertex);
            if (psr.mirror != NONE) {
                // A mirror that moves along its normal moves the image twice as far.
                vec3 normal = unpack_direction(psr.mirror);
                seen = reflect(seen, normal) + 2.0 * dot(motion, normal) * normal;
            }
            motion = mix(motion, seen, scale);
            gbuffer.chain_id = extend_chain(psr.chain_id, vertex.isect.instance);
        }
    }
    if (!(max_component(albedo) > 0.0 && is_finite(albedo))) gbuffer.chain_id = NO_SIGNAL;
    store_geometry(signal, gbuffer, motion);
    store_albedo(signal, albedo);
}
