// A hit's place in its mesh, and the vertex data there.
#include "lib/frame.glsl"
#include "trace/ray.glsl"

struct Site {
    uint instance;
    uint part;
    uint material;
    bool is_sphere;
    uvec3 vertices;
    vec3 weights;  // on a sphere, the normal in object space
};

Site site_of(Hit hit) {
    Site site;
    site.instance = hit.instance;
    site.part = frame.instances.at[hit.instance].first_part + hit.geometry;
    site.material = frame.parts.at[site.part].material;
    site.is_sphere = HAS_SPHERES && (frame.instances.at[hit.instance].flags & INSTANCE_SPHERE) != 0u;
    if (site.is_sphere) {
        site.vertices = uvec3(0u);
        site.weights = from_octahedral(hit.coordinates);
    } else {
        site.vertices = frame.parts.at[site.part].triangles.at[hit.primitive];
        site.weights = vec3(1.0 - hit.coordinates.x - hit.coordinates.y, hit.coordinates);
    }
    return site;
}

mat3 corner_positions(Site site) {
    Vec3s positions = frame.parts.at[site.part].positions;
    return mat3(positions.at[site.vertices.x], positions.at[site.vertices.y], positions.at[site.vertices.z]);
}

mat3x2 corner_uvs(Site site, uint set) {
    if (set >= frame.parts.at[site.part].uv_sets) return mat3x2(0.0);
    Vec2s uvs = frame.parts.at[site.part].uvs;
    uvec3 indices = site.vertices + set * frame.parts.at[site.part].vertex_count;
    return mat3x2(uvs.at[indices.x], uvs.at[indices.y], uvs.at[indices.z]);
}

// The UV, and in z twice the area that the triangle or sphere covers in UV space.
vec3 uv_at(Site site, uint set) {
    if (site.is_sphere) {
        vec3 normal = site.weights;
        float turns = normal.xz == vec2(0.0) ? 0.0 : atan(normal.x, normal.z) / (2.0 * PI);
        return vec3(fract(turns), acos(clamp(normal.y, -1.0, 1.0)) / PI, 2.0);
    }
    mat3x2 uvs = corner_uvs(site, set);
    return vec3(uvs * site.weights, abs(determinant(mat2(uvs[1] - uvs[0], uvs[2] - uvs[0]))));
}

bool is_tinted(Site site) {
    return (frame.instances.at[site.instance].flags & INSTANCE_TINTED) != 0u;
}

vec4 vertex_color_at(Site site) {
    if ((frame.parts.at[site.part].flags & PART_COLORS) == 0u) return vec4(1.0);
    Uvec2s colors = frame.parts.at[site.part].colors;
    vec4 color = vec4(0.0);
    [[unroll]] for (int corner = 0; corner < 3; corner++) {
        uvec2 bits = colors.at[site.vertices[corner]];
        color += site.weights[corner] * vec4(unpackUnorm2x16(bits.x), unpackUnorm2x16(bits.y));
    }
    return color;
}
