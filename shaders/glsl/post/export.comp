#version 460
// Packs one of a view's images into a buffer, in the texel format that a game asks for.
#include "lib/extensions.glsl"
#include "lib/arrays.glsl"
#include "lib/bindless.glsl"
#include "post/unlit.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

const float MAX_HALF = 65504.0;

struct ExportJob {
    Counters words;
    uint kind;
    uint source;
    vec2 depth_range;  // near and far
    uint is_orthographic;
    uint unlit;
    uint alpha;  // an image, or NONE
    float scale;  // of the radiance
};
layout(push_constant, scalar) uniform JobBlock { ExportJob job; };

// As `View::clip_from_world` gives it.
float reversed_depth(float depth) {
    float near = job.depth_range.x, far = job.depth_range.y;
    return depth >= far ? 0.0 : min(job.is_orthographic != 0u ? (far - depth) / (far - near) : near / depth, 1.0);
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    bool is_bytes = job.kind <= EXPORT_BGRA;
    ivec2 size = is_bytes ? imageSize(byte_images[job.source]) : imageSize(float_images[job.source]);
    if (any(greaterThanEqual(pixel, size))) return;
    uint index = uint(pixel.y * size.x + pixel.x);
    if (is_bytes) {
        vec4 color = imageLoad(byte_images[job.source], pixel);
        job.words.at[index] = packUnorm4x8(job.kind == EXPORT_BGRA ? color.bgra : color);
        return;
    }
    vec3 texel = imageLoad(float_images[job.source], pixel).xyz;
    if (job.kind == EXPORT_RADIANCE) {
        texel = min(job.scale * texel + unlit_at(job.unlit, pixel), MAX_HALF);
        float alpha = job.alpha != NONE ? saturate(imageLoad(float_images[job.alpha], pixel).r) : 1.0;
        job.words.at[2u * index] = packHalf2x16(texel.rg);
        job.words.at[2u * index + 1u] = packHalf2x16(vec2(texel.b, alpha));
    } else if (job.kind == EXPORT_DEPTH) {
        job.words.at[index] = floatBitsToUint(reversed_depth(texel.z));
    } else {
        job.words.at[index] = packHalf2x16(texel.xy * vec2(size));
    }
}
