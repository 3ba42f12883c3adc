#version 460
// Turns the sorted particles into sprites.
#include "lib/extensions.glsl"
#include "particles/pass.glsl"

#define own frame.effects.particles.emitters.at[emitter]

// A smaller sprite is widened to this many pixels and dimmed, or it would flicker between the rays.
const float MIN_PIXEL_RADIUS = 1.0;

Sprite sprite_of(uint emitter, uint slot) {
    Particle particle = particle_scene.particles.at[slot];
    float age = saturate(particle.age / particle.lifetime), place = age * float(CURVE_SAMPLES - 1u);
    uint key = min(uint(place), CURVE_SAMPLES - 2u);
    vec4 color = mix(own.colors[key], own.colors[key + 1u], place - float(key));
    float radius = 0.5 * mix(own.sizes[key], own.sizes[key + 1u], place - float(key));
    radius *= 1.0 + own.size_variation * (2.0 * particle_random(particle.seed, 7u) - 1.0);
    vec3 half_length = 0.5 * own.stretch * particle.velocity;

    float pixel = 2.0 * frame.camera.half_extent.y / float(frame.size.y);
    if (frame.camera.is_orthographic == 0u) pixel *= distance(particle.position, frame.camera.position);
    float widened = max(radius, min(MIN_PIXEL_RADIUS * pixel, 16.0 * radius)), extra = length(half_length);
    color.a *= radius * (radius + extra) / max(widened * (widened + extra), 1e-30);

    bool turns = own.spin != 0.0 || (own.material == NONE && extra == 0.0);
    float turn = particle_random(particle.seed, 8u) + particle.age * own.spin / (2.0 * PI) * (2.0 * particle_random(particle.seed, 9u) - 1.0);
    // A texture fills the square around the disc.
    float reach = (widened + extra) * (own.material == NONE ? 1.0 : sqrt(2.0));
    uint flags = color.a > 0.0 ? own.flags | particle.seed << SPRITE_PATTERN_SHIFT : 0u;
    return Sprite(particle.position, reach, half_length, widened, color.rgb, color.a, flags, slot, emitter, packUnorm2x16(vec2(turns ? fract(turn) : 0.0, age)));
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= job.count) return;
    uvec4 key = job.keys.at[job.sorted_start + index];
    Sprite sprite = Sprite(vec3(0.0), 0.0, vec3(0.0), 0.0, vec3(0.0), 0.0, 0u, 0u, 0u, 0u);
    if ((key.x & 1u) == 0u) sprite = sprite_of(bitfieldExtract(key.x, 1, 30), key.w);
    particle_scene.sprites.at[index] = sprite;
}
