// What vertex normals say of the smooth surface that a mesh stands for.
#include "material/point.glsl"

// A shape whose normals turn by less than about this many radians across it does not focus light.
const float MAX_FLAT_TURN = 0.3;
// A vertex normal further from its face than this is not that of a smooth surface.
const float MIN_SMOOTH_COSINE = 0.65;

// How fast the normal turns, in radians for each metre.
float curvature_at(Intersection isect, SurfacePoint point) {
    mat3 linear = linear_part(frame.instances.at[isect.instance]);
    if (isect.is_sphere) return 1.0 / length(linear * isect.weights);
    if ((frame.parts.at[isect.part].flags & PART_NORMALS) == 0u) return 0.0;
    Uvec2s directions = frame.parts.at[isect.part].directions;
    mat3 corners = linear * corner_positions(isect);
    vec3 first_normal = unpack_direction(directions.at[isect.vertices.x].x);
    float curvature = 0.0;
    [[unroll]] for (int corner = 1; corner < 3; corner++) {
        float turn = distance(unpack_direction(directions.at[isect.vertices[corner]].x), first_normal);
        curvature = max(curvature, turn / max(distance(corners[corner], corners[0]), 1e-18));
    }
    return curvature;
}

bool is_flat(Intersection isect, SurfacePoint point) {
    if ((frame.parts.at[isect.part].flags & PART_FACETED) != 0u) return false;
    return curvature_at(isect, point) * instance_radius(isect.instance) < MAX_FLAT_TURN;
}

// How far the point lies below the tangent planes of its triangle's vertices (after Hanika 2021).
float depth_below_smooth_surface(Intersection isect, SurfacePoint point) {
    if (isect.is_sphere || (frame.parts.at[isect.part].flags & PART_NORMALS) == 0u) return 0.0;
    Uvec2s directions = frame.parts.at[isect.part].directions;
    mat3 corners = corner_positions(isect);
    float side = point.is_front ? 1.0 : -1.0;
    vec3 face = cross(corners[1] - corners[0], corners[2] - corners[0]);
    face *= inversesqrt(max(dot(face, face), 1e-36));
    float depth = 0.0, min_cosine = 1.0;
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        vec3 normal = unpack_direction(directions.at[isect.vertices[corner]].x);
        min_cosine = min(min_cosine, dot(normal, face));
        depth += isect.weights[corner] * max(side * dot(corners[corner] - point.object_position, normal), 0.0);
    }
    // Flat faces keep their exact shadows, whatever the rounding of their normals.
    if (min_cosine < MIN_SMOOTH_COSINE || min_cosine > 0.99999) return 0.0;
    // A slab with rounded edges is no pillow.
    Instance instance = frame.instances.at[isect.instance];
    depth = min(depth / min_cosine, 0.5 * min_component(frame.shapes.at[instance.shape].reach));
    return depth * abs(dot(linear_part(instance) * face, point.normal));
}
