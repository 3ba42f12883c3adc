// The way from the camera, through mirrors and glass, to the surface whose light is denoised. That surface is
// described where its image appears, which is known as primary surface replacement.
#include "denoise/signals.glsl"
#include "kernels/integrator.glsl"
#include "material/motion.glsl"

struct Sight {
    float distance;   // to the first surface
    float beyond;     // from there on
    float curvature;  // the greatest on the way
    vec3 motion;      // of the first surface
    uint mirror;      // the packed normal of the last reflection, or NONE
    uint route;
};

// A turn in a route, beside reflection and transmission.
const uint THROUGH_A_BLEND = 2u;

const Sight UNOBSTRUCTED = Sight(0.0, 0.0, 0.0, vec3(0.0), NONE, SEEN_DIRECTLY);

Signal signal_of(uint index) {
    return RealtimeJobs(launch.job).at[0].signals[index];
}

// The index of a storage image must be uniform, and a driver may regroup threads whenever they trace.
#define ON_IMAGES_OF(signal, own) [[unroll]] for (uint own = BASE; own <= GLOSS; own++) if (own == signal)

// How fast the normal turns, in radians for each metre.
float curvature_at(Site site, Point point) {
    mat3 linear = linear_part(frame.instances.at[site.instance]);
    if (site.is_sphere) return 1.0 / length(linear * site.weights);
    if ((frame.parts.at[site.part].flags & PART_NORMALS) == 0u) return 0.0;
    Uvec2s directions = frame.parts.at[site.part].directions;
    mat3 corners = linear * corner_positions(site);
    vec3 first_normal = unpack_direction(directions.at[site.vertices.x].x);
    float curvature = 0.0;
    [[unroll]] for (int corner = 1; corner < 3; corner++) {
        float turn = distance(unpack_direction(directions.at[site.vertices[corner]].x), first_normal);
        curvature = max(curvature, turn / max(distance(corners[corner], corners[0]), 1e-18));
    }
    return curvature;
}

// By the mirror equation, a curved surface shrinks an image and draws it near. Concave ones count as convex.
float magnification(Sight sight, float distance) {
    return 1.0 / (1.0 + 2.0 * sight.curvature * distance);
}

vec3 motion_at(Vertex vertex) {
    return previous_position(vertex.site, vertex.point) - vertex.point.position;
}

uint extend_route(uint route, uint turn) {
    return max(hash(route, turn) >> 8, SEEN_DIRECTLY + 1u);
}

void reach(inout Sight sight, Vertex vertex) {
    float distance = min(vertex.distance, SKY_DEPTH);
    if (sight.route != SEEN_DIRECTLY) {
        sight.beyond += distance;
    } else {
        sight.distance = distance;
        if (vertex.distance < FAR_AWAY) sight.motion = motion_at(vertex);
    }
}

void pass_by(inout Sight sight, Vertex vertex, Bsdf bsdf, BsdfSample next) {
    if (!(next.is_transmitted && bsdf.is_thin)) {
        sight.curvature = max(sight.curvature, curvature_at(vertex.site, vertex.point));
    }
    if (!next.is_transmitted) sight.mirror = pack_direction(vertex.point.normal);
    sight.route = extend_route(sight.route, uint(next.is_transmitted));
}

// What share of the way to a rough reflection's image lies behind the surface. The lobe's ray went `distance`.
float reflection_reach(Sight sight, float distance) {
    distance = min(distance, SKY_DEPTH);
    float behind = distance * magnification(sight, distance);
    return behind / (behind + sight.distance + sight.beyond * magnification(sight, sight.beyond));
}

// Describes `vertex` as the surface of `signal`. With a black albedo, the signal is absent.
void store_surface(uint signal, Sight sight, Vertex vertex, vec3 albedo, float roughness) {
    ivec2 pixel = ivec2(current_pixel());
    float scale = magnification(sight, sight.beyond);
    float slant = dot(camera_ray(vec2(pixel) + launch.jitter, vec2(0.0)).direction, frame.camera.forward);
    float depth = (sight.distance + scale * sight.beyond) * slant;
    Guide guide = Guide(depth, frame.camera.forward, frame.camera.forward, roughness, sight.route);
    vec3 motion = sight.motion;
    if (vertex.distance < FAR_AWAY) {
        guide.normal = normalize_or(vertex.surface.normal, vertex.point.normal);
        guide.geometric_normal = vertex.point.normal;
        if (sight.route != SEEN_DIRECTLY) {
            vec3 seen = motion_at(vertex);
            if (sight.mirror != NONE) {
                // A mirror that moves along its normal moves the image twice as far.
                vec3 normal = unpack_direction(sight.mirror);
                seen = reflect(seen, normal) + 2.0 * dot(motion, normal) * normal;
            }
            motion = mix(motion, seen, scale);
            guide.route = extend_route(sight.route, vertex.site.instance);
        }
    }
    if (!(largest(albedo) > 0.0 && is_finite(albedo))) guide.route = NO_SIGNAL;
    ON_IMAGES_OF(signal, own) {
        Signal images = signal_of(own);
        store_guide(images.guide, pixel, guide);
        imageStore(half_images[images.motion], pixel, vec4(clamp(motion / max(depth, 1e-30), -1e4, 1e4), 0.0));
        imageStore(half_images[images.albedo], pixel, vec4(clamp(albedo, LEAST_ALBEDO, 1e4), 0.0));
    }
}
