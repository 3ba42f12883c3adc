#version 460
// From scene-linear radiance to encoded sRGB.
#include "lib/extensions.glsl"
#include "lib/math.glsl"
#include "lib/random.glsl"
#include "post/enlarge.glsl"
#include "post/grade.glsl"
#include "post/srgb.glsl"
#include "post/unlit.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

READ_ONLY_ARRAY(Stops, float, 4);

struct ToneMapJob {
    Stops metered;
    GradeTables grade;
    uint source;
    uint target;
    uint is_metered;
    float stops;
    uint curve;
    uint display_mode;
    uint bloom;  // an image of half the size
    float bloom_weight;
    uint unlit;
    uint is_graded;
    uint alpha;  // an image, or NONE
    uint padding;
};
layout(push_constant, scalar) uniform JobBlock { ToneMapJob job; };

// Straight alpha cannot hold light that covers nothing, such as fire. It gets the alpha that keeps it below this.
const float MAX_STRAIGHT_COLOR = 4.0;

// The Khronos PBR Neutral specification.
vec3 neutral(vec3 color) {
    const float REFLECTANCE = 0.04, KNEE = 0.8 - REFLECTANCE, DESATURATION = 0.15;
    float darkest = min_component(color);
    color -= darkest < 2.0 * REFLECTANCE ? darkest - square(darkest) / (4.0 * REFLECTANCE) : REFLECTANCE;
    float peak = max_component(color);
    if (peak <= KNEE) return color;
    float compressed = 1.0 - square(1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(compressed), color * (compressed / peak), 1.0 / (DESATURATION * (peak - compressed) + 1.0));
}

// Troy Sobotka's AgX, with Benjamin Wrensch's polynomial fit of its curve.
vec3 agx(vec3 color) {
    const mat3 INSET = mat3(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const float DARKEST = -12.47393, BRIGHTEST = 4.026069;
    vec3 x = clamp((log2(max(INSET * color, 1e-10)) - DARKEST) / (BRIGHTEST - DARKEST), 0.0, 1.0);
    vec3 curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(inverse(INSET) * curved, 1e-10), vec3(2.2));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, imageSize(byte_images[job.target])))) return;
    vec3 color = imageLoad(float_images[job.source], pixel).rgb;
    float alpha = 1.0;
    if (job.display_mode == DISPLAY_IDS) {
        color = color.r > 0.0 ? 0.2 + 0.8 * unpackUnorm4x8(hash(uint(color.r))).rgb : vec3(0.0);
    } else if (job.display_mode == DISPLAY_SIGNED) {
        color = 0.5 + 0.5 * color * exp2(job.stops);
    } else if (job.display_mode == DISPLAY_HEAT) {
        color = 3.0 * color.r * exp2(job.stops) - vec3(0.0, 1.0, 2.0);
    } else {
        if (job.bloom_weight > 0.0) color = mix(color, enlarged(job.bloom, pixel), job.bloom_weight);
        color = clamp(color * exp2(job.stops + (job.is_metered != 0u ? job.metered.at[0] : 0.0)), 0.0, 1e18);
        color += unlit_at(job.unlit, pixel);
        if (job.alpha != NONE) {
            alpha = saturate(max(imageLoad(float_images[job.alpha], pixel).r, max_component(color) / MAX_STRAIGHT_COLOR));
            color /= max(alpha, 1e-6);
        }
        color = encode_srgb(job.curve == CURVE_NEUTRAL ? neutral(color) : job.curve == CURVE_AGX ? agx(color) : color);
        if (job.is_graded != 0u) color = graded(job.grade, color);
    }
    imageStore(byte_images[job.target], pixel, vec4(color, alpha));
}
