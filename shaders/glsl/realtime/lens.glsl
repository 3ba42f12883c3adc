// What the passes of depth of field and motion blur share. Both gather what their neighbours would scatter (McGuire et
// al. 2012; Jimenez 2014). They use the depth and motion of virtual images, so they hold in mirrors too.
#include "lib/bindless.glsl"
#include "realtime/signals.glsl"

layout(local_size_x_id = 1, local_size_y_id = 2) in;

struct LensJob {
    Texels motion;  // as `compose.comp` leaves it
    WritableVec4s tiles;  // the largest blur in each: its motion in xy, and its circle of confusion in z
    Texels halved;  // the source at half its size
    uint source;
    uint target;
    uint tile_size;  // a blur reaches at most two tiles
    float shutter;   // the fraction of a frame that it is open for
};
layout(push_constant, scalar) uniform JobBlock { LensJob job; };

ivec2 lens_size() {
    return imageSize(float_images[job.source]);
}

// What blurs a pixel, in pixels.
struct Blur {
    vec2 motion;   // to either side
    float circle;  // its radius; negative before the plane of focus
    float depth;
};

Blur blur_at(ivec2 pixel) {
    vec2 size = vec2(lens_size()), scale = vec2(frame.size) / size;
    uvec2 bits = job.motion.at[index_in(frame.size, clamp(ivec2((vec2(pixel) + 0.5) * scale), ivec2(0), ivec2(frame.size) - 1))];
    float depth = uintBitsToFloat(bits.y), limit = 2.0 * float(job.tile_size);
    vec2 motion = 0.5 * job.shutter * clamp(unpackHalf2x16(bits.x), -6e4, 6e4) / scale;
    Camera camera = frame.camera;
    float spread = (depth / camera.focus_distance - 1.0) / (camera.is_orthographic != 0u ? 1.0 : max(depth, 1e-20));
    float circle = camera.aperture * spread * size.y / (2.0 * camera.half_extent.y);
    return Blur(motion * min(limit / max(length(motion), 1e-9), 1.0), clamp(circle, -limit, limit), depth);
}

uvec2 lens_tile_count() {
    return (uvec2(lens_size()) + job.tile_size - 1u) / job.tile_size;
}

vec4 larger_blur(vec4 first, vec4 second) {
    return vec4(dot(first.xy, first.xy) >= dot(second.xy, second.xy) ? first.xy : second.xy, max(first.z, second.z), 0.0);
}

// The largest that can reach the pixel.
vec4 blur_around(ivec2 pixel) {
    vec4 largest = vec4(0.0);
    for (int tap = 0; tap < 25; tap++) {
        ivec2 offset = ivec2(tap % 5, tap / 5) - 2;
        vec4 tile = job.tiles.at[index_in(lens_tile_count(), clamp(pixel / int(job.tile_size) + offset, ivec2(0), ivec2(lens_tile_count()) - 1))];
        float gap = float(max(max(abs(offset.x), abs(offset.y)) - 1, 0) * int(job.tile_size));
        largest = larger_blur(largest, tile * vec4(vec2(length(tile.xy) >= gap), tile.z >= gap, 0.0));
    }
    return largest;
}

vec3 source_at(ivec2 pixel) {
    return imageLoad(float_images[job.source], clamp(pixel, ivec2(0), lens_size() - 1)).rgb;
}
