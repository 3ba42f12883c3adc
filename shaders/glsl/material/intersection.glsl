// A hit's place in its mesh, and the vertex data there.
#include "lib/frame.glsl"
#include "trace/ray.glsl"

struct Intersection {
    uint instance;
    uint part;
    uint material;
    bool is_sphere;
    uvec3 vertices;
    vec3 weights;  // on a sphere, the normal in object space
};

Intersection resolve_hit(Hit hit) {
    Intersection isect;
    isect.instance = hit.instance;
    isect.part = frame.instances.at[hit.instance].first_part + hit.geometry;
    isect.material = frame.parts.at[isect.part].material;
    isect.is_sphere = HAS_SPHERES && (frame.instances.at[hit.instance].flags & INSTANCE_SPHERE) != 0u;
    if (isect.is_sphere) {
        isect.vertices = uvec3(0u);
        isect.weights = from_octahedral(hit.coordinates);
    } else {
        isect.vertices = frame.parts.at[isect.part].triangles.at[hit.primitive];
        isect.weights = vec3(1.0 - hit.coordinates.x - hit.coordinates.y, hit.coordinates);
    }
    return isect;
}

mat3 corner_positions(Intersection isect) {
    Vec3s positions = frame.parts.at[isect.part].positions;
    return mat3(positions.at[isect.vertices.x], positions.at[isect.vertices.y], positions.at[isect.vertices.z]);
}

mat3x2 corner_uvs(Intersection isect, uint set) {
    if (set >= frame.parts.at[isect.part].uv_sets) return mat3x2(0.0);
    Vec2s uvs = frame.parts.at[isect.part].uvs;
    uvec3 indices = isect.vertices + set * frame.parts.at[isect.part].vertex_count;
    return mat3x2(uvs.at[indices.x], uvs.at[indices.y], uvs.at[indices.z]);
}

// The UV, and in z twice the area that the triangle or sphere covers in UV space.
vec3 uv_at(Intersection isect, uint set) {
    if (isect.is_sphere) {
        vec3 normal = isect.weights;
        float turns = normal.xz == vec2(0.0) ? 0.0 : atan(normal.x, normal.z) / (2.0 * PI);
        return vec3(fract(turns), acos(clamp(normal.y, -1.0, 1.0)) / PI, 2.0);
    }
    mat3x2 uvs = corner_uvs(isect, set);
    return vec3(uvs * isect.weights, abs(determinant(mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]))));
}

bool is_tinted(Intersection isect) {
    return (frame.instances.at[isect.instance].flags & INSTANCE_TINTED) != 0u;
}

vec4 vertex_color_at(Intersection isect) {
    if ((frame.parts.at[isect.part].flags & PART_COLORS) == 0u) return vec4(1.0);
    Uvec2s colors = frame.parts.at[isect.part].colors;
    vec4 color = vec4(0.0);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        uvec2 bits = colors.at[isect.vertices[corner]];
        color += isect.weights[corner] * vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y));
    }
    return color;
}

bool has_flag(Intersection isect, uint flag) {
    return (frame.materials.at[isect.material].flags & flag) != 0u;
}
