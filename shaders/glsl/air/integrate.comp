#version 460
// Sums each column of froxels from the camera outwards: radiance, opacity, and the two optical depths.
#include "lib/extensions.glsl"
#include "air/fade.glsl"
#include "air/froxels.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

void main() {
    FroxelGrid grid = frame.fog_sums;
    if (any(greaterThanEqual(gl_GlobalInvocationID.xy, grid.size.xy))) return;
    vec4 sum = vec4(0.0);
    vec2 depths = vec2(0.0);
    vec3 radiance = vec3(0.0);
    Ray column = froxel_ray(grid, (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(grid.size.xy), 0.0, 1.0);
    for (uint slice = 0u; slice < grid.size.z; slice++) {
        uint index = froxel_index(grid, ivec3(gl_GlobalInvocationID.xy, slice));
        uvec4 bits = grid.cells.at[index];
        vec4 light = unpack_light(bits.xy);
        // A hidden cell goes on with the light before it.
        if (light.a > 0.0) radiance = light.rgb;
        vec2 own_depths = uintBitsToFloat(bits.zw);
        float distance = column.t_min - grid.near + slice_distance(grid, (float(slice) + 0.5) / float(grid.size.z));
        vec3 center = column.origin + distance * column.direction;
        sum += vec4(faded(center, radiance, 1.0), 1.0) * (exp(-depths.x) * opacity_of(own_depths.x));
        depths += own_depths;
        grid.cells.at[index] = uvec4(pack_light(sum), floatBitsToUint(depths));
    }
}
