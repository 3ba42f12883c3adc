// Primary surface replacement (PSR): a surface that is seen through mirrors and glass goes into the G-buffer at the
// place where its image appears.
#include "realtime/albedos.glsl"
#include "realtime/kernel.glsl"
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

vec3 motion_at(Vertex vertex) {
    return previous_position(vertex.isect, vertex.point) - vertex.point.position;
}

uint extend_chain(uint chain_id, uint turn) {
    return max(hash(chain_id, turn), SEEN_DIRECTLY + 1u);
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

// Where the surface at the end of the chain appears, and how that has moved.
GBuffer virtual_surface(Psr psr, Vertex vertex, out vec3 motion) {
    float scale = magnification(psr.curvature, psr.beyond);
    float slant = dot(camera_ray(vec2(current_pixel()) + launch.jitter, vec2(0.0)).direction, frame.camera.forward);
    float depth = (psr.distance + scale * psr.beyond) * slant;
    GBuffer gbuffer = GBuffer(depth, frame.camera.forward, frame.camera.forward, 1.0, psr.chain_id, true);
    motion = psr.motion;
    if (vertex.distance >= FAR_AWAY) return gbuffer;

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
    return gbuffer;
}
