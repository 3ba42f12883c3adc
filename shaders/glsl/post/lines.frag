#version 460
#include "lib/extensions.glsl"
#include "post/lines.glsl"

// Writing from a fragment shader is an optional feature, so this cannot be the array in `lib/bindless.glsl`.
layout(set = 0, binding = 1, rgba32f) uniform readonly image2D float_images[];

layout(location = 0) flat in vec3 color;
layout(location = 1) in vec3 place;
layout(location = 0) out vec4 painted;

void main() {
    // Tests against the farthest depth in 3×3 pixels, so that a line lying on a surface shows at any slope.
    float depth = 0.0;
    for (int tap = 0; tap < 9; tap++) {
        ivec2 pixel = clamp(ivec2(gl_FragCoord.xy) + ivec2(tap % 3, tap / 3) - 1, ivec2(0), ivec2(job.size) - 1);
        depth = max(depth, imageLoad(float_images[job.depth], pixel).z);
    }
    float cover = place.z <= 1.001 * depth ? clamp(REACH - abs(place.x / place.y), 0.0, 1.0) : 0.0;
    painted = cover * vec4(color, 1.0);
}
