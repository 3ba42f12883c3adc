// The light in fog, for the modes that cannot scatter each pixel's ray (after Wronski 2014 and Hillaire 2015).
//
// The grids hold only light. Each pixel finds its own transmittance, so the edges of a volume stay sharp.
//     FROXELS_DIRECT    fills the view: the light from lamps and emitters that fog sends to the camera
//     FROXELS_BOUNCE    the same for all other light, with fewer cells
//     FROXELS_SUMS      those two, summed along each column
//     FROXELS_SURROUND  lies all around the camera, for mirrors: all light, and its mean direction
#include "air/fog_volumes.glsl"
#include "bsdf/phase.glsl"
#include "lib/camera.glsl"
#include "lib/film.glsl"
#include "lib/packing.glsl"

const uint MIRROR_STEPS = 8u;

// A place in a grid runs from 0 to 1 on each axis.
float slice_distance(FroxelGrid grid, float place) {
    return grid.near + grid.offset * (exp(grid.growth * place) - 1.0);
}

float slice_place(FroxelGrid grid, float distance) {
    return log(1.0 + max(distance - grid.near, 0.0) / grid.offset) / grid.growth;
}

// How far a ray goes before its column's distances start to count.
float column_start(FroxelGrid grid, float height, vec3 direction) {
    return max(height - grid.top, 0.0) / max(-direction.y, 1e-4);
}

// `offset` is relative to the camera.
vec3 froxel_place(FroxelGrid grid, Camera camera, vec3 offset) {
    bool surrounds = grid.kind == FROXELS_SURROUND;
    vec3 direction = camera.is_orthographic != 0u && !surrounds ? camera.forward : normalize_or(offset, vec3(1.0));
    float distance = dot(offset, direction);
    distance -= column_start(grid, camera.position.y + (offset.y - distance * direction.y), direction);
    return vec3(surrounds ? 0.5 + 0.5 * to_octahedral(direction.xzy) : film_at(camera, offset), slice_place(grid, distance));
}

// The part of a column between two places.
Ray froxel_ray(FroxelGrid grid, vec2 across, float from, float to) {
    Ray ray = camera_ray(across * vec2(frame.size), vec2(0.0));
    if (grid.kind == FROXELS_SURROUND) ray = Ray(frame.camera.position, 0.0, from_octahedral(2.0 * across - 1.0).xzy, 0.0);
    float start = column_start(grid, ray.origin.y, ray.direction);
    return Ray(ray.origin, start + slice_distance(grid, from), ray.direction, start + slice_distance(grid, to));
}

// The width of a column at this distance.
float froxel_width(FroxelGrid grid, float distance) {
    if (grid.kind == FROXELS_SURROUND) return 3.5 * distance / float(grid.size.y);
    return 2.0 * frame.camera.half_extent.y / float(grid.size.y) * (frame.camera.is_orthographic != 0u ? 1.0 : distance);
}

uint froxel_index(FroxelGrid grid, ivec3 cell) {
    uvec3 inside = uvec3(clamp(cell, ivec3(0), ivec3(grid.size) - 1));
    return (inside.z * grid.size.y + inside.y) * grid.size.x + inside.x;
}

// What a cell has gathered. One that no sample has reached, as behind a wall, has a count of 0.
struct FroxelLight {
    vec3 radiance;
    float count;
    vec3 flow;  // the mean of the directions to the light, weighted by its radiance
};

uvec4 pack_froxel(FroxelLight light, float dither) {
    vec3 direction = light.flow / max(average(light.radiance), 1e-30);
    return uvec4(pack_light(light.radiance, pack_magnitude(light.count, NEAREST), dither), packSnorm2x16(direction.xy), packSnorm2x16(direction.zz));
}

FroxelLight unpack_froxel(uvec4 bits) {
    vec4 light = unpack_light(bits.xy);
    return FroxelLight(light.rgb, light.a, average(light.rgb) * vec3(unpackSnorm2x16(bits.z), unpackSnorm2x16(bits.w).x));
}

// Corner `tap` of the eight around `position`, which is in cells from the first one's centre.
float corner_weight(vec3 position, int tap, out ivec3 cell) {
    cell = ivec3(floor(position)) + ivec3(tap & 1, tap >> 1 & 1, tap >> 2);
    vec3 weights = 1.0 - abs(vec3(cell) - position);
    return weights.x * weights.y * weights.z;
}

// Interpolates between the cells that have samples.
FroxelLight froxel_light(FroxelGrid grid, vec3 place) {
    FroxelLight sum = FroxelLight(vec3(0.0), 0.0, vec3(0.0));
    float total = 1e-20;
    [[unroll]] for (int tap = 0; tap < 8; tap++) {
        ivec3 cell;
        float weight = corner_weight(place * vec3(grid.size) - 0.5, tap, cell);
        FroxelLight light = unpack_froxel(grid.cells.at[froxel_index(grid, cell)]);
        sum.count += weight * light.count;
        weight = light.count > 0.0 ? weight + 1e-4 : 0.0;
        sum.radiance += weight * light.radiance;
        sum.flow += weight * light.flow;
        total += weight;
    }
    return FroxelLight(sum.radiance / total, sum.count, sum.flow / total);
}

float opacity_of(float optical_depth) {
    return optical_depth > 0.01 ? 1.0 - exp(-optical_depth) : optical_depth * (1.0 - 0.5 * optical_depth);
}

// The fog's radiance in RGB, and its optical depth, up to `distance` along a ray from the camera.
vec4 fog_from_camera(Ray ray, float distance) {
    if (distance <= 0.0) return vec4(0.0);
    float depth = 0.0;
    FogSpan span;
    for (uint node = 0u; next_fog_span(node, Ray(ray.origin, 0.0, ray.direction, distance), span);) depth += even_depth(span);
    if (depth == 0.0) return vec4(0.0);

    // A cell holds the sums up to its far end.
    FroxelGrid grid = frame.fog_sums;
    float end = column_start(grid, ray.origin.y, ray.direction) + slice_distance(grid, 1.0);
    vec3 offset = ray.origin - frame.camera.position + ray.direction * min(distance, end);
    vec3 position = froxel_place(grid, frame.camera, offset) * vec3(grid.size) - vec3(0.5, 0.5, 1.0);
    vec4 light = vec4(0.0);
    vec2 depths = vec2(1e-30);
    [[unroll]] for (int tap = 0; tap < 8; tap++) {
        ivec3 cell;
        float weight = corner_weight(position, tap, cell) + 1e-4;
        uvec4 bits = grid.cells.at[froxel_index(grid, cell)];
        light += weight * unpack_light(bits.xy);
        depths += weight * uintBitsToFloat(bits.zw);
    }
    depth *= min(depths.x / depths.y, 1.0);
    return vec4(light.rgb * (opacity_of(depth) / max(light.a, 1e-30)), depth);
}

// Whether the ray lies on a line of sight, as it still does behind a window.
bool runs_from_camera(Ray ray, out float start) {
    vec3 offset = ray.origin - frame.camera.position;
    start = dot(offset, ray.direction);
    if (frame.camera.is_orthographic != 0u) return dot(ray.direction, frame.camera.forward) > 0.99999;
    return start >= 0.0 && length(offset - start * ray.direction) <= 0.005 * start;
}

// Marches any other ray through the grid that surrounds the camera.
void march_fog(Ray ray, inout vec3 weight, inout vec3 radiance) {
    vec2 whole = vec2(FAR_AWAY, 0.0);
    FogSpan span;
    for (uint node = 0u; next_fog_span(node, ray, span);) whole = vec2(min(whole.x, span.start), max(whole.y, span.end));
    if (whole.y <= whole.x) return;

    // The steps grow as the slices do.
    FroxelGrid grid = frame.fog_surround;
    float offset = min(whole.y - whole.x, 2.0 * grid.offset);
    float growth = log(1.0 + min(whole.y - whole.x, 2.0 * slice_distance(grid, 1.0)) / offset) / float(MIRROR_STEPS);
    ray.t_max = whole.x;
    [[dont_unroll]] for (uint step = 1u; step <= MIRROR_STEPS; step++) {
        ray.t_min = ray.t_max;
        ray.t_max = whole.x + offset * (exp(growth * float(step)) - 1.0);
        vec3 middle = ray.origin + 0.5 * (ray.t_min + ray.t_max) * ray.direction;
        if (step == MIRROR_STEPS) ray.t_max = whole.y;
        FogMix fog = fog_mix(ray);
        if (fog.depth <= 0.0) continue;

        // The light is taken as a part from one direction, and a rest from all around.
        FroxelLight light = froxel_light(grid, froxel_place(grid, frame.camera, middle - frame.camera.position));
        float directed = min(length(light.flow) / max(average(light.radiance), 1e-30), 1.0);
        float phase = 4.0 * PI * henyey_greenstein(dot(normalize_or(light.flow, ray.direction), ray.direction), fog.anisotropy / fog.depth);
        radiance += weight * light.radiance * fog.albedo * (mix(1.0, phase, directed) * opacity_of(fog.depth) / fog.depth);
        weight *= exp(-fog.depth);
    }
}

// Adds the fog's radiance along `ray`, and attenuates `weight` by its transmittance.
void cross_lit_fog(Ray ray, inout vec3 weight, inout vec3 radiance) {
    float start;
    if (!runs_from_camera(ray, start)) {
        march_fog(ray, weight, radiance);
        return;
    }
    ray.origin -= start * ray.direction;
    vec4 before = vec4(0.0), whole = vec4(0.0);
    [[dont_unroll]] for (uint end = ray.t_min + start > 0.0 ? 0u : 1u; end < 2u; end++) {
        before = whole;
        whole = fog_from_camera(ray, start + (end == 0u ? ray.t_min : ray.t_max));
    }
    radiance += weight * max(whole.rgb - before.rgb, 0.0) * exp(min(before.a, 10.0));
    weight *= exp(min(before.a - whole.a, 0.0));
}
