// The parameters of one sample over one band of rows, for every stage that takes part in it.
#include "lib/frame.glsl"

struct Launch {
    uvec2 job;    // the address of the parameters specific to one kernel, or to the rasterizer
    vec2 jitter;  // the subpixel position, for the modes that use the same one in every pixel
    uint target;
    uint visibility;
    uint sample_index;
    uint first_row;
    uint end_row;
    uint unlit_target;  // only with HAS_UNLIT
    uint alpha_target;  // only with IS_TRANSPARENT
    uint padding;
};

layout(push_constant, scalar) uniform LaunchBlock { Launch launch; };

#if defined(TRACER_PIPELINE)
uvec2 current_pixel() { return gl_LaunchIDEXT.xy + uvec2(0, launch.first_row); }
uvec2 warp_shape() { return uvec2(8u, 4u); }
#elif defined(STAGE_FRAGMENT)
uvec2 current_pixel() { return uvec2(gl_FragCoord.xy); }
#elif defined(STAGE_COMPUTE)
layout(local_size_x_id = 1, local_size_y_id = 2) in;
uvec2 current_pixel() { return gl_GlobalInvocationID.xy + uvec2(0, launch.first_row); }
// The pixels that are likely to run in step.
uvec2 warp_shape() { return uvec2(gl_WorkGroupSize.x, max(32u / gl_WorkGroupSize.x, 1u)); }
#endif
