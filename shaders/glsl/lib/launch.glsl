// The parameters of one sample over one band of rows, for every stage that takes part in it.
#include "lib/frame.glsl"

struct Launch {
    uvec2 job;    // the address of what only one kernel, or the rasterizer, needs
    vec2 jitter;  // where in the pixel, for the modes that sample every pixel alike
    uint target;
    uint visibility;
    uint sample_index;
    uint first_row;
    uint end_row;
    uint padding;
};

layout(push_constant, scalar) uniform LaunchBlock { Launch launch; };

#if defined(TRACER_PIPELINE)
uvec2 current_pixel() { return gl_LaunchIDEXT.xy + uvec2(0, launch.first_row); }
#elif defined(STAGE_FRAGMENT)
uvec2 current_pixel() { return uvec2(gl_FragCoord.xy); }
#elif defined(STAGE_COMPUTE)
layout(local_size_x_id = 1, local_size_y_id = 2) in;
uvec2 current_pixel() { return gl_GlobalInvocationID.xy + uvec2(0, launch.first_row); }
#endif
