#version 460
// Filters each froxel's light, and writes it with the optical depths of its fog. Alpha is 0 if it has no light yet.
#include "lib/extensions.glsl"
#include "air/sums_job.glsl"

// The neighbours count half as much as the cell itself once that has this many samples, and less from there on.
const float SHARP_COUNT = 32.0;

// Alpha is the weight.
vec4 filtered_light(FroxelGrid grid, ivec3 cell) {
    vec4 own = unpack_light(grid.cells.at[froxel_index(grid, cell)].xy), sum = vec4(0.0);
    float spread = SHARP_COUNT / (SHARP_COUNT + own.a);
    [[unroll]] for (int tap = 0; tap < 9; tap++) {
        ivec2 offset = ivec2(tap % 3, tap / 3) - 1;
        vec4 light = unpack_light(grid.cells.at[froxel_index(grid, cell + ivec3(offset, 0))].xy);
        sum += vec4(light.rgb, 1.0) * light.a * (tap == 4 ? 1.0 : spread * (offset.x * offset.y == 0 ? 0.8 : 0.6));
    }
    return sum;
}

// Bounce light is noisy and smooth, so it is read at four places around the cell.
vec3 bounce_light(vec3 place) {
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-20);
    [[dont_unroll]] for (int tap = 0; tap < 4; tap++) {
        vec3 corner = vec3(tap & 1, tap >> 1, (tap ^ tap >> 1) & 1) - 0.5;
        FroxelLight light = froxel_light(job.bounce, place + corner * vec3(1.5, 1.5, 0.5) / vec3(job.bounce.size));
        sum += vec4(light.radiance, 1.0) * light.count;
    }
    return sum.rgb / sum.a;
}

void main() {
    FroxelGrid grid = frame.fog_sums;
    uvec2 thread = gl_GlobalInvocationID.xy;
    ivec3 cell = ivec3(thread.x, thread.y % grid.size.y, thread.y / grid.size.y);
    if (any(greaterThanEqual(uvec3(cell), grid.size))) return;
    vec3 place = (vec3(cell) + 0.5) / vec3(grid.size);
    Ray ray = froxel_ray(grid, place.xy, float(cell.z) / float(grid.size.z), float(cell.z + 1) / float(grid.size.z));
    FogMix fog = fog_mix_near(ray, froxel_width(grid, ray.t_max));

    vec4 light = vec4(0.0);
    if (fog.depth > 0.0) light = filtered_light(job.direct, cell);
    if (light.a > 0.0) light = vec4((light.rgb / light.a + bounce_light(place)) * fog.albedo / fog.depth, 1.0);
    grid.cells.at[froxel_index(grid, cell)] = uvec4(pack_light(light), floatBitsToUint(vec2(fog.depth, max(fog.even_depth, fog.depth))));
}
