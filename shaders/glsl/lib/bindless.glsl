// The arrays of the one descriptor set. Declarations with the same binding alias the same array.

layout(set = 0, binding = 0) uniform texture2D all_textures[];
layout(set = 0, binding = 0) uniform texture3D all_volumes[];
layout(set = 0, binding = 2) uniform sampler all_samplers[];

// Writable images in a fragment shader are an optional feature.
#if !defined(STAGE_FRAGMENT)
layout(set = 0, binding = 1, rgba32f) uniform image2D float_images[];
layout(set = 0, binding = 1, rgba16f) uniform image2D half_images[];
layout(set = 0, binding = 1, r32f) uniform image2D scalar_images[];
layout(set = 0, binding = 1, rgba32ui) uniform uimage2D uint_images[];
layout(set = 0, binding = 1, rgba8) uniform image2D byte_images[];
layout(set = 0, binding = 1, rgba16f) uniform image3D half_volumes[];
#endif

// `nonuniformEXT` is lost through a function parameter, so it must be written at the point of use.
#define BINDLESS_TEXTURE(image, sampler_index) \
    nonuniformEXT(sampler2D(all_textures[nonuniformEXT(image)], all_samplers[nonuniformEXT(sampler_index)]))

vec4 sample_bindless(uint image, uint sampler_index, vec2 uv, float level) {
    return textureLod(BINDLESS_TEXTURE(image, sampler_index), uv, level);
}
