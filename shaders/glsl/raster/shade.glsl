#version 460
// The `raster` mode's shading: turns the visibility buffer into hits, and lights them with traced shadows.
#include "lib/extensions.glsl"
#include "kernels/accumulate.glsl"
#include "kernels/whitted.glsl"

// The buffer names only the triangle, so the pixel's ray finds the place on it (Möller and Trumbore 1997).
Hit rasterized_hit(uvec2 pixel, Ray ray) {
    uvec4 names = imageLoad(uint_images[launch.visibility], ivec2(pixel));
    if (names.w == 0u) return MISS;
    Hit hit = Hit(0.0, names.x, names.y, names.z, vec2(0.0));
    Instance instance = frame.instances.at[hit.instance];
    mat3 linear = linear_part(instance), corners = corner_positions(resolve_hit(hit));
    vec3 start = linear * corners[0] + (translation(instance) - ray.origin);
    vec3 first = linear * (corners[1] - corners[0]), second = linear * (corners[2] - corners[0]);
    float approach = dot(ray.direction, cross(first, second));
    vec3 moment = cross(start, ray.direction);
    // Vertices snap to a grid when drawn, so the ray may pass just outside the triangle.
    if (approach != 0.0) hit.coordinates = clamp(vec2(dot(moment, second), -dot(moment, first)) / approach, 0.0, 1.0);
    hit.coordinates /= max(hit.coordinates.x + hit.coordinates.y, 1.0);
    hit.t = dot(start + hit.coordinates.x * first + hit.coordinates.y * second, ray.direction);
    return hit.t <= ray.t_max ? hit : MISS;
}

vec4 sample_pixel(uvec2 pixel) {
    Ray ray = camera_ray(vec2(pixel) + launch.jitter, vec2(0.0));
    return vec4(shade_whitted(ray, true, rasterized_hit(pixel, ray)), 1.0);
}
