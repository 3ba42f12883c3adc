// How the direct pass hands a path over to the bounce passes.
#include "realtime/kernel.glsl"

// The fields of `BounceRay.state`, each as its first bit and its width.
const ivec2 STATE_GUIDE_SLOT = ivec2(0, 12);  // plus 1
const ivec2 STATE_BOUNCE = ivec2(12, 11);
const ivec2 STATE_LOBE = ivec2(23, 2);
const ivec2 STATE_CROSSES_SOLIDS = ivec2(25, 1);
const ivec2 STATE_SPREAD = ivec2(26, 6);  // its square root

uint state_field(BounceRay ray, ivec2 field) {
    return bitfieldExtract(ray.state, field.x, field.y);
}

uint ray_index(uint signal, uint texel_index) {
    return (signal - SIGNAL_DIFFUSE) * texel_count(job.signals[SIGNAL_DIFFUSE].grid) + texel_index;
}

// `path` has just been scattered into a lobe of this `spread`. Its throughput is the ray's weight.
void store_ray(uint index, Path path, float spread, uint guide_slot) {
    uint state = guide_slot + 1u << STATE_GUIDE_SLOT.x
        | counted_bounces(path) + 1u << STATE_BOUNCE.x
        | path.roughest_lobe << STATE_LOBE.x
        | uint(path.previous.crossed != NONE) << STATE_CROSSES_SOLIDS.x
        | uint(63.0 * sqrt(saturate(spread))) << STATE_SPREAD.x;
    job.rays.at[index] = BounceRay(path.ray.origin, pack_direction(path.ray.direction), pack_light(vec4(path.throughput, path.previous.pdf)),
        pack_magnitudes(vec2(path.cone.width, path.cone.spread), NEAREST), state);
    if (HAS_VOLUMES) job.ray_media.at[index] = path.media.materials.xy;
}

void store_no_ray(uint index) {
    job.rays.at[index].weight = uvec2(0u);
}

vec3 ray_weight(BounceRay ray) {
    return unpack_light(ray.weight).rgb;
}

// NONE if the ray's region has no guide.
uint ray_guide_slot(BounceRay ray) {
    return state_field(ray, STATE_GUIDE_SLOT) - 1u;
}

float ray_spread(BounceRay ray) {
    return square(float(state_field(ray, STATE_SPREAD)) / 63.0);
}

// The path, with a throughput of 1.
Path resume_path(uint index, Sampler rng) {
    BounceRay ray = job.rays.at[index];
    vec2 cone = unpack_magnitudes(ray.cone);
    Media media = HAS_VOLUMES ? Media(uvec4(job.ray_media.at[index], NONE, NONE)) : IN_AIR;
    Path path = start_path(Ray(ray.origin, 0.0, unpack_direction(ray.direction), FAR_AWAY), rng, RayCone(cone.x, cone.y), media);
    path.previous = previous_vertex(Receiver(ray.origin, NONE), unpack_light(ray.weight).a, state_field(ray, STATE_CROSSES_SOLIDS) != 0u);
    path.bounce = state_field(ray, STATE_BOUNCE);
    path.roughest_lobe = state_field(ray, STATE_LOBE);
    return path;
}
