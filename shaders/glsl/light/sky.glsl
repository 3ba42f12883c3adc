// What a sky has that its map is too coarse for: a layer of clouds, the stars, and the moon's face.
//
// The map has the clouds' mean light. Only a ray that shows the sky sees each of them, but all see their shadows.
#include "lib/frame.glsl"
#include "lib/noise.glsl"
#include "light/environment.glsl"

// The clouds lie on a sphere of this radius, in metres, so that they reach the horizon.
const float CLOUD_DOME_RADIUS = 3e5;
// The cells along a side of the octahedral map that has the stars.
const float STAR_CELLS = 160.0;

// From 0 where there is no cloud, through 0.5 where it hides all, to 1. Octaves that are finer than `blur` fade.
float cloud_thickness(vec2 ground, float blur, uint octaves) {
    vec2 place = (ground - frame.sky.cloud_velocity * frame.time.seconds) * frame.sky.cloud_frequency;
    float sum = 0.0, amplitude = 0.55;
    blur *= frame.sky.cloud_frequency;
    [[dont_unroll]] for (uint octave = 0u; octave < octaves; octave++) {
        sum += amplitude * saturate(2.0 - 2.0 * blur) * (value_noise(place, octave) - 0.5);
        place = mat2(1.7, 1.3, -1.3, 1.7) * place;
        blur *= 2.14;
        amplitude *= 0.5;
    }
    // The sum is about normal, and a logistic curve spreads it evenly from 0 to 1.
    float rank = 1.0 / (1.0 + exp(-12.0 * sum)), cover = frame.sky.cloud_cover;
    return saturate(0.25 + 1.25 * (rank + cover - 1.0) + 0.25 * (pow(cover, 8.0) - pow(1.0 - cover, 8.0)));
}

float cloud_opacity(float thickness) {
    return smoothstep(0.0, 0.5, thickness);
}

// Negative above the clouds.
float distance_to_clouds(vec3 position, vec3 direction) {
    float height = frame.sky.cloud_altitude - position.y;
    return height > 0.0 ? 2.0 * height / (direction.y + sqrt(square(direction.y) + 2.0 * height / CLOUD_DOME_RADIUS)) : -1.0;
}

// How much of a sun's light gets to `position`.
float cloud_transmittance(vec3 position, vec3 to_light) {
    if (!HAS_SKY_DETAIL || frame.sky.cloud_cover == 0.0 || to_light.y <= 0.0) return 1.0;
    float t = distance_to_clouds(position, to_light);
    return t > 0.0 ? 1.0 - cloud_opacity(cloud_thickness(position.xz + t * to_light.xz, 0.0, 4u)) : 1.0;
}

vec3 star_light(vec3 direction) {
    vec2 place = (0.5 + 0.5 * to_octahedral(direction.xzy)) * STAR_CELLS;
    uint bits = hash(hash(uint(place.x)), uint(place.y));
    vec4 u = unpackUnorm4x8(bits);
    vec3 star = from_octahedral((floor(place) + 0.25 + 0.5 * u.xy) * (2.0 / STAR_CELLS) - 1.0).xzy;
    // A star is as wide as a pixel, and keeps its flux.
    float radius = frame.camera.is_orthographic != 0u ? 1e-3 : clamp(2.0 * frame.camera.pixel_size, 5e-4, 3e-3);
    float shape = square(saturate(1.0 - square(distance(direction, star) / radius))) * square(1e-3 / radius);
    // Few are bright.
    float brightness = 0.002 / (0.002 + to_unit_interval(hash(bits)));
    return frame.sky.star_radiance * shape * brightness * mix(vec3(1.0, 0.8, 0.6), vec3(0.7, 0.85, 1.0), u.z) * smoothstep(0.0, 0.2, direction.y);
}

// The factor on a sun's radiance, if that sun is the moon: its phase, and its dark plains.
float moon_face(Lamp sun, vec3 direction) {
    if (!HAS_SKY_DETAIL || frame.sky.moon_size == 0.0 || distance(sun.direction, -frame.sky.to_moon) > 1e-5) return 1.0;
    vec3 aside = (direction - dot(direction, frame.sky.to_moon) * frame.sky.to_moon) / frame.sky.moon_size;
    vec3 normal = aside - sqrt(saturate(1.0 - dot(aside, aside))) * frame.sky.to_moon;
    vec3 local = aside * basis_around(frame.sky.to_moon);
    float plains = 0.6 + 0.8 * smoothstep(0.3, 0.7, mix(value_noise(2.2 * local.xy, 3u), value_noise(6.0 * local.xy, 4u), 0.3));
    float lit_fraction = max(0.5 - 0.5 * dot(frame.sky.to_sun, frame.sky.to_moon), 0.02);
    return plains * smoothstep(-0.05, 0.05, dot(normal, frame.sky.to_sun)) / lit_fraction;
}

// The sky as it shows from `origin`, without its sun and moon.
vec3 seen_sky(vec3 origin, vec3 direction) {
    vec3 mean = environment_radiance(frame.environment, direction);
    if (!HAS_SKY_DETAIL || direction.y <= 0.0 || uvec2(frame.sky.clear_texels) == uvec2(0u)) return mean;
    Environment clear_map = frame.environment;
    clear_map.texels = frame.sky.clear_texels;
    vec3 clear = environment_radiance(clear_map, direction);
    if (frame.sky.star_radiance > 0.0) clear += star_light(direction);
    float t = distance_to_clouds(origin, direction);
    if (frame.sky.cloud_cover == 0.0 || t <= 0.0) return clear;

    // A cloud is brighter where it is thin, and on the side of the light.
    vec3 to_light = frame.sky.moon_size > 0.0 && frame.sky.to_sun.y < -0.1 ? frame.sky.to_moon : frame.sky.to_sun;
    vec2 ground = origin.xz + t * direction.xz;
    float blur = t * frame.camera.pixel_size / max(direction.y, 0.02), thickness = cloud_thickness(ground, blur, 7u);
    float shade = 0.6 * cloud_thickness(ground + 0.12 * to_light.xz / frame.sky.cloud_frequency, blur, 3u) + 0.4 * thickness;
    float silver = 1.0 + 4.0 * (1.0 - thickness) * pow(saturate(dot(direction, to_light)), 24.0);
    vec3 cloud = frame.sky.cloud_sunlight * silver * mix(1.9, 0.6, shade) + frame.sky.cloud_skylight;
    // Towards the horizon they blend into their mean.
    return mix(mean, mix(clear, cloud, cloud_opacity(thickness)), smoothstep(0.01, 0.14, direction.y));
}
