// Emissive geometries. A sphere is sampled by the cone that it fills. A mesh is sampled by power: its triangles are
// split into equal cells, as finely as its emission texture needs, and one distribution covers them all.
#include "light/cdf.glsl"
#include "light/light_sample.glsl"
#include "material/coverage.glsl"
#include "material/surface.glsl"
#include "trace/sphere.glsl"

// The cone that the unit sphere fills from a point in its space, or 0 from inside.
float unit_sphere_cone(vec3 origin) {
    return dot(origin, origin) > 1.0001 ? cone_height(1.0 / dot(origin, origin)) : 0.0;
}

// The cells along a triangle's edge. The triangle has the square of that.
uint cells_per_edge(uint part) {
    return (frame.parts.at[part].flags >> PART_SUBDIVISION_SHIFT) + 1u;
}

// Cells are numbered as the squares of a grid. Those beyond the diagonal are turned over, into the gaps between the others.
vec2 point_in_cell(uint cell, uint side, vec2 u) {
    uvec2 tile = uvec2(cell % side, cell / side % side);
    vec2 coordinates = (vec2(tile) + sample_triangle(u)) / float(side);
    return tile.x + tile.y < side ? coordinates : 1.0 - coordinates;
}

uint cell_at(Intersection isect, uint primitive) {
    uint side = cells_per_edge(isect.part);
    vec2 place = clamp(isect.weights.yz, 0.0, 1.0) * (float(side) * BELOW_ONE);
    uvec2 tile = uvec2(place);
    if (fract(place.x) + fract(place.y) > 1.0) tile = side - 1u - tile;
    return (primitive * side + tile.y) * side + tile.x;
}

// The density, in solid angle at `origin`, with which `sample_emitter` picks `point`, which lies in `cell`.
float emitter_pdf(Intersection isect, uint cell, SurfacePoint point, vec3 origin) {
    vec3 span = point.position - origin;
    vec3 direction = normalize_or(span, point.normal);
    if (isect.is_sphere) {
        Instance instance = frame.instances.at[isect.instance];
        mat3 object_from_world = inverse(linear_part(instance));
        float height = unit_sphere_cone(object_from_world * (origin - translation(instance)));
        if (height == 0.0 || !point.is_front) return 0.0;
        // Uneven scale stretches solid angles by this much.
        float speed = length(object_from_world * direction);
        return cone_pdf(height) * abs(determinant(object_from_world * (1.0 / speed)));
    }
    float projected_area = point.area * abs(dot(point.normal, direction));
    float cells = square(float(cells_per_edge(isect.part)));
    Floats cdf = frame.parts.at[isect.part].emission_cdf;
    float probability = bin_probability(cdf, 0u, cell) * cells;
    return projected_area > 0.0 ? probability * dot(span, span) / projected_area : 0.0;
}

// What a hit would find there.
vec3 sampled_emission(Intersection isect, SurfacePoint point, vec3 direction) {
    if (HAS_DECALS || (HAS_CUSTOM_MATERIALS && frame.materials.at[isect.material].custom != NONE)) {
        return surface_at(isect, point, direction, POINT_FOOTPRINT, true).emission;
    }
    return emission_at(isect, point, direction, POINT_FOOTPRINT);
}

LightSample sample_emitter(uint instance_index, uint geometry, vec3 origin, vec2 u) {
    Instance instance = frame.instances.at[instance_index];
    Hit hit = Hit(0.0, instance_index, geometry, 0u, vec2(0.0));
    uint cell = 0u;
    if (HAS_SPHERES && (instance.flags & INSTANCE_SPHERE) != 0u) {
        vec3 local = inverse(linear_part(instance)) * (origin - translation(instance));
        float height = unit_sphere_cone(local);
        vec3 direction = basis_around(-normalize(local)) * sample_cone(u, height);
        if (height == 0.0 || !exceeds(approach_unit_sphere(local, direction).half_chord, 0.0)) return NO_LIGHT;
        hit.coordinates = crossing_coordinates(local, direction, true);
    } else {
        uint part = instance.first_part + geometry;
        uint side = cells_per_edge(part);
        Floats cdf = frame.parts.at[part].emission_cdf;
        cell = sample_bin(cdf, 0u, frame.parts.at[part].triangle_count * side * side, u.x);
        hit.primitive = cell / (side * side);
        hit.coordinates = point_in_cell(cell, side, u);
    }

    Intersection isect = resolve_hit(hit);
    vec3 direction = normalize_or(point_at(isect, vec3(0.0)).position - origin, vec3(0.0));
    SurfacePoint point = point_at(isect, direction);
    float pdf = emitter_pdf(isect, cell, point, origin);
    if (!exceeds(pdf, 0.0) || pdf >= FAR_AWAY) return NO_LIGHT;
    vec3 radiance = sampled_emission(isect, point, direction) * coverage(isect, direction);
    // No other ray finds an emitter that is hidden from both shadows and bounces.
    bool is_alone = HAS_SPLIT_VISIBILITY && (ray_kinds_that_see(instance_index) & (RAY_SHADOW | RAY_BOUNCE)) == 0u;
    return LightSample(direction, radiance / pdf, is_alone ? 0.0 : pdf, false, offset_from_surface(point, -direction));
}
