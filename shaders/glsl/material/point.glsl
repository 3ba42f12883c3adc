// A hit's geometry in world space. It is rebuilt from barycentrics, since origin + t × direction drifts.
#include "material/intersection.glsl"

struct SurfacePoint {
    vec3 position;
    vec3 object_position;
    vec3 normal;  // geometric, on the ray's side
    bool is_front;
    float error;  // how far along the normal the true surface may be
    float area;   // of the triangle or sphere
    vec3 shift;   // of the rays that leave it; only with HAS_FOREGROUND
};

// Takes object-space normals to world space, unnormalised.
mat3 normal_matrix(Instance instance) {
    return cofactors(linear_part(instance)) * ((instance.flags & INSTANCE_MIRRORED) != 0u ? -1.0 : 1.0);
}

SurfacePoint point_at(Intersection isect, vec3 direction) {
    Instance instance = frame.instances.at[isect.instance];
    mat3 linear = linear_part(instance);
    SurfacePoint point;
    point.shift = vec3(0.0);
    vec3 object_normal, magnitude;
    float world_extent = 0.0;
    if (isect.is_sphere) {
        point.object_position = isect.weights;
        object_normal = 8.0 * PI * isect.weights;
        magnitude = vec3(4.0);
    } else {
        mat3 corners = corner_positions(isect);
        vec3 first = corners[1] - corners[0], second = corners[2] - corners[0];
        point.object_position = corners[0] + (isect.weights.y * first + isect.weights.z * second);
        object_normal = cross(first, second);
        magnitude = abs(point.object_position) + max_component(abs(first) + abs(second));
        // The static BLAS has the triangle in world space, where a squashed box's thin side no longer helps a driver.
        world_extent = max_component(abs(linear * first) + abs(linear * second));
    }
    point.position = linear * point.object_position + translation(instance);
    vec3 scaled_normal = normal_matrix(instance) * object_normal;
    vec3 normal = normalize_or(scaled_normal, -direction);
    point.area = 0.5 * dot(scaled_normal, normal);
    point.is_front = dot(normal, direction) <= 0.0;
    point.normal = point.is_front ? normal : -normal;
    // A few roundings of each number that went into the position, or goes into a tracer's test of it.
    vec3 world_magnitude = mat3(abs(linear[0]), abs(linear[1]), abs(linear[2])) * magnitude;
    point.error = dot(abs(normal), 5e-7 * max(world_magnitude, 0.6 * world_extent) + 3e-7 * abs(point.position));
    return point;
}

// A point just clear of the surface, on the side that `direction` leaves by.
vec3 offset_from_surface(SurfacePoint point, vec3 direction) {
    if (HAS_FOREGROUND) point.position += point.shift;
    return point.position + point.normal * (dot(direction, point.normal) >= 0.0 ? point.error : -point.error);
}

Ray spawn_ray(SurfacePoint point, vec3 direction) {
    return Ray(offset_from_surface(point, direction), 0.0, direction, FAR_AWAY);
}

vec3 front_normal(SurfacePoint point) {
    return point.is_front ? point.normal : -point.normal;
}

// The interpolated normal of the front side.
vec3 smooth_normal(Intersection isect, SurfacePoint point) {
    if ((frame.parts.at[isect.part].flags & PART_NORMALS) == 0u) return front_normal(point);
    Uvec2s directions = frame.parts.at[isect.part].directions;
    vec3 normal = vec3(0.0);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        normal += isect.weights[corner] * unpack_direction(directions.at[isect.vertices[corner]].x);
    }
    return normalize_or(normal_matrix(frame.instances.at[isect.instance]) * normal, front_normal(point));
}

// Tangent, bitangent and `normal`. Without vertex tangents, they follow the UVs of the texture in `slot`, or with
// NONE the first set.
mat3 tangent_frame(Intersection isect, vec3 normal, uint slot) {
    Instance instance = frame.instances.at[isect.instance];
    vec3 tangent = vec3(0.0);
    bool is_left_handed = false;
    if (isect.is_sphere) {
        tangent = vec3(isect.weights.z, 0.0, -isect.weights.x);
    } else if ((frame.parts.at[isect.part].flags & PART_TANGENTS) != 0u) {
        Uvec2s directions = frame.parts.at[isect.part].directions;
        [[unroll]] for (int corner = 0; corner < 3; corner++) {
            uint bits = directions.at[isect.vertices[corner]].y;
            tangent += isect.weights[corner] * unpack_direction(bits);
            is_left_handed = (bits & 1u) != 0u;
        }
    } else {
        mat3 corners = corner_positions(isect);
        mat3x2 uvs = corner_uvs(isect, slot != NONE ? frame.slots.at[slot].uv_set : 0u);
        if (slot != NONE) uvs = transpose(mat2(frame.slots.at[slot].u_from_uv.xy, frame.slots.at[slot].v_from_uv.xy)) * uvs;
        vec2 first = uvs[1] - uvs[0], second = uvs[2] - uvs[0];
        float winding = first.x * second.y - first.y * second.x;
        tangent = sign(winding) * (second.y * (corners[1] - corners[0]) - first.y * (corners[2] - corners[0]));
        // V runs down the image, so an unmirrored triangle winds clockwise in UV.
        is_left_handed = winding > 0.0;
    }
    tangent = normalize_or(linear_part(instance) * tangent, normal);
    tangent -= normal * dot(normal, tangent);
    tangent = dot(tangent, tangent) > 1e-8 ? normalize(tangent) : basis_around(normal)[0];
    bool is_mirrored = (instance.flags & INSTANCE_MIRRORED) != 0u;
    return mat3(tangent, cross(normal, tangent) * (is_left_handed != is_mirrored ? -1.0 : 1.0), normal);
}
