#version 460
// Draws a line around what can be seen of each entity that has an `Outline`.
#include "lib/extensions.glsl"
#include "lib/bindless.glsl"
#include "lib/math.glsl"
#include "post/srgb.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct OutlineJob {
    uint picture;
    uint surfaces;
    int reach;  // in pixels, of the widest
};
layout(push_constant, scalar) uniform JobBlock { OutlineJob job; };

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), size = imageSize(byte_images[job.picture]);
    if (any(greaterThanEqual(pixel, size))) return;
    uint own = imageLoad(uint_images[job.surfaces], pixel).z, found = 0u;
    float covered = 0.0;
    for (int y = -job.reach; y <= job.reach; y++) {
        for (int x = -job.reach; x <= job.reach; x++) {
            uint outline = imageLoad(uint_images[job.surfaces], clamp(pixel + ivec2(x, y), ivec2(0), size - 1)).z;
            // Where two outlined things meet, only one draws its line.
            float coverage = outline > own ? saturate(unpackUnorm4x8(outline).a * float(MAX_OUTLINE_PIXELS) + 1.0 - length(vec2(x, y))) : 0.0;
            if (coverage > covered) found = outline;
            covered = max(covered, coverage);
        }
    }
    if (covered == 0.0) return;
    vec4 under = imageLoad(byte_images[job.picture], pixel);
    float alpha = mix(under.a, 1.0, covered);
    vec3 color = mix(decode_srgb(under.rgb), decode_srgb(unpackUnorm4x8(found).rgb), covered / alpha);
    imageStore(byte_images[job.picture], pixel, vec4(encode_srgb(color), alpha));
}
