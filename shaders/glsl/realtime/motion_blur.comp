#version 460
// Motion blur, along the largest motion nearby.
#include "lib/extensions.glsl"
#include "realtime/lens.glsl"

const float MAX_TAPS = 48.0;
// Surfaces whose depths differ by less than this fraction count as one.
const float SAME_DEPTH = 0.02;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, lens_size()))) return;
    vec2 motion = blur_around(pixel).xy;
    float reach = length(motion), pairs = reach < 0.5 ? 0.0 : min(ceil(1.5 * reach), 0.5 * MAX_TAPS);
    Blur own = blur_at(pixel);

    // A pair of taps stands for two moments. At each, the pixel shows what has moved there, or else itself.
    vec4 sum = vec4(0.0);
    for (float pair = 0.5; pair < pairs; pair++) {
        vec2 weights, speeds;
        vec3 colors[2];
        float away = reach * pair / pairs;
        [[unroll]] for (int side = 0; side < 2; side++) {
            ivec2 other = ivec2(floor(vec2(pixel) + 0.5 + motion * (side == 0 ? pair : -pair) / pairs));
            Blur tap = blur_at(other);
            // A nearer tap covers the pixel by its own motion. A further one shows where the pixel's surface has left.
            float is_nearer = saturate(0.5 + (own.depth - tap.depth) / (SAME_DEPTH * own.depth));
            speeds[side] = abs(dot(mix(own.motion, tap.motion, is_nearer), motion)) / reach;
            weights[side] = saturate(speeds[side] + 0.5 - away) * reach / max(speeds[side], 0.5);
            colors[side] = source_at(other);
        }
        sum += (weights.x * vec4(colors[0], 1.0) + weights.y * vec4(colors[1], 1.0)) / (2.0 * pairs);
    }
    imageStore(float_images[job.target], pixel, vec4((sum.rgb + saturate(1.0 - sum.a) * source_at(pixel)) / max(sum.a, 1.0), 1.0));
}
