// Directional, point and spot lights. With a size, a sun is a disc and a lamp is a sphere of uniform radiance.
#include "lib/warps.glsl"
#include "light/light_sample.glsl"
#include "light/sky.glsl"
#include "material/textures.glsl"

// The colour of a light's projected texture. A sun's repeats, and a spot's is seen in perspective.
vec3 projected_color(Lamp lamp, vec3 position, bool is_sun) {
    uint slot = HAS_PROJECTED_TEXTURES && lamp.pattern != NONE ? frame.materials.at[lamp.pattern].alpha_slot : NONE;
    if (slot == NONE) return vec3(1.0);
    vec3 local = (position - lamp.position) * mat3(lamp.right, cross(lamp.direction, lamp.right), lamp.direction);
    vec2 uv = 0.5 + local.xy * lamp.pattern_scale / (is_sun ? 1.0 : max(local.z, 1e-9));
    vec4 texel = sample_within(slot, uv, is_sun ? vec4(-1e6, -1e6, 1e6, 1e6) : vec4(0.0, 0.0, 1.0, 1.0), 0.0);
    return texel.rgb * texel.a;
}

// The sun as it is at `position`, under its projected texture and the clouds.
Lamp sun_at(Lamp sun, vec3 position) {
    sun.intensity *= projected_color(sun, position, true) * cloud_transmittance(position, -sun.direction);
    return sun;
}

vec3 sun_radiance(Lamp sun) {
    return sun.intensity / (PI * sun.size * (2.0 - sun.size));
}

bool is_within_sun(Lamp sun, vec3 direction) {
    vec3 chord = direction + sun.direction;
    return dot(chord, chord) < 2.0 * sun.size;
}

// Without `is_sized`, the light comes from its centre.
LightSample sample_sun(Lamp sun, vec2 u, bool is_sized) {
    if (!is_sized || sun.size == 0.0) return LightSample(-sun.direction, sun.intensity, 0.0, true, vec3(0.0));
    float pdf = cone_pdf(sun.size);
    vec3 direction = basis_around(-sun.direction) * sample_cone(u, sun.size);
    return LightSample(direction, sun_radiance(sun) / pdf, pdf, true, vec3(0.0));
}

// The intensity towards `position`, with the cone and the range of KHR_lights_punctual.
vec3 lamp_intensity(Lamp lamp, vec3 position) {
    vec3 span = position - lamp.position;
    float cone = saturate(dot(lamp.direction, normalize_or(span, lamp.direction)) * lamp.cone_scale + lamp.cone_offset);
    if (HAS_PROJECTED_TEXTURES && cone > 0.0) lamp.intensity *= projected_color(lamp, position, false);
    return lamp.intensity * square(cone) * saturate(1.0 - square(dot(span, span) * square(lamp.inverse_range)));
}

// 1 - cos θ of the cone that the lamp subtends at `position`. It is 0 where the lamp counts as a point.
float lamp_cone_height(Lamp lamp, vec3 position) {
    vec3 span = lamp.position - position;
    float sine_squared = square(lamp.size) / dot(span, span);
    return sine_squared > 1e-10 && sine_squared < 1.0 ? cone_height(sine_squared) : 0.0;
}

vec3 lamp_radiance(Lamp lamp, vec3 position) {
    return lamp_intensity(lamp, position) / (PI * square(lamp.size));
}

// How much of a lamp a ray sees, if its edge fades over this width. Over all rays, that keeps the lamp's area.
float soft_coverage(Lamp lamp, Ray ray, float softness) {
    float radius = max(lamp.size, 0.5 * softness), aside = length(cross(lamp.position - ray.origin, ray.direction));
    return saturate(0.5 + (radius - aside) / softness) * square(lamp.size) / (square(radius) + square(softness) / 12.0);
}

// The distances at which a ray enters and leaves a sphere. The second is negative if the ray misses it.
vec2 sphere_span(vec3 center, float radius, vec3 origin, vec3 direction) {
    float ahead = dot(center - origin, direction);
    vec3 aside = center - origin - ahead * direction;
    float half_chord_squared = square(radius) - dot(aside, aside);
    return half_chord_squared < 0.0 ? vec2(ahead, -1.0) : ahead + sqrt(half_chord_squared) * vec2(-1.0, 1.0);
}

LightSample sample_lamp(Lamp lamp, vec3 position, vec2 u, bool is_sized) {
    vec3 span = lamp.position - position;
    float distance_squared = dot(span, span), height = is_sized ? lamp_cone_height(lamp, position) : 0.0;
    if (distance_squared < 1e-24) return NO_LIGHT;
    vec3 axis = span * inversesqrt(distance_squared);
    if (height == 0.0) {
        vec3 weight = lamp_intensity(lamp, position) / max(distance_squared, square(HAS_PARTICLES ? max(lamp.size, lamp.spread) : lamp.size));
        return LightSample(axis, weight, 0.0, false, lamp.position);
    }
    vec3 direction = basis_around(axis) * sample_cone(u, height);
    vec3 on_lamp = position + direction * sphere_span(lamp.position, lamp.size, position, direction).x;
    return LightSample(direction, lamp_radiance(lamp, position) / cone_pdf(height), cone_pdf(height), false, on_lamp);
}
