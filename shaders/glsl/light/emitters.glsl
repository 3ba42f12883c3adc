// Emissive geometries: triangles are sampled by area, and spheres by the cone that they fill.
#include "light/cdf.glsl"
#include "light/light_sample.glsl"
#include "material/coverage.glsl"
#include "material/emission.glsl"
#include "trace/sphere.glsl"

// The cone that the unit sphere fills from a point in its space, or 0 from inside.
float unit_sphere_cone(vec3 origin) {
    return dot(origin, origin) > 1.0001 ? cone_height(1.0 / dot(origin, origin)) : 0.0;
}

// The density, in solid angle at `origin`, with which `sample_emitter` picks `point`.
float emitter_pdf(Intersection isect, uint primitive, SurfacePoint point, vec3 origin) {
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
    Floats areas = frame.parts.at[isect.part].area_cdf;
    float probability = bin_probability(areas, 0u, primitive);
    return projected_area > 0.0 ? probability * dot(span, span) / projected_area : 0.0;
}

LightSample sample_emitter(uint instance_index, uint geometry, vec3 origin, vec2 u) {
    Instance instance = frame.instances.at[instance_index];
    Hit hit = Hit(0.0, instance_index, geometry, 0u, vec2(0.0));
    if (HAS_SPHERES && (instance.flags & INSTANCE_SPHERE) != 0u) {
        vec3 local = inverse(linear_part(instance)) * (origin - translation(instance));
        float height = unit_sphere_cone(local);
        SphereCrossings crossings;
        vec3 direction = basis_around(-normalize(local)) * sample_cone(u, height);
        if (height == 0.0 || !cross_unit_sphere(local, direction, crossings)) return NO_LIGHT;
        hit.coordinates = crossings.coordinates[0];
    } else {
        uint part = instance.first_part + geometry;
        Floats areas = frame.parts.at[part].area_cdf;
        hit.primitive = sample_bin(areas, 0u, frame.parts.at[part].triangle_count, u.x);
        hit.coordinates = sample_triangle(u);
    }

    Intersection isect = resolve_hit(hit);
    vec3 direction = normalize_or(point_at(isect, vec3(0.0)).position - origin, vec3(0.0));
    SurfacePoint point = point_at(isect, direction);
    float pdf = emitter_pdf(isect, hit.primitive, point, origin);
    if (!(pdf > 0.0 && pdf < FAR_AWAY)) return NO_LIGHT;
    vec3 radiance = emission_at(isect, point, direction, 0.0) * coverage(isect, direction);
    // No other ray finds an emitter that is hidden from both shadows and bounces.
    bool is_alone = HAS_SPLIT_VISIBILITY && (ray_kinds_that_see(instance_index) & (RAY_SHADOW | RAY_BOUNCE)) == 0u;
    return LightSample(direction, radiance / pdf, is_alone ? 0.0 : pdf, false, offset_from_surface(point, -direction));
}
