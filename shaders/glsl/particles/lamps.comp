#version 460
// Gives each lamp that stands for glowing particles their summed intensity and their centre. A workgroup has one lamp.
#include "lib/extensions.glsl"
#include "particles/pass.glsl"

WRITABLE_ARRAY(WritableLamps, Lamp, 16);

// Of more sprites, evenly spread ones stand for the rest.
const uint MAX_SUMMED = 8192u;

shared vec4 intensities[PARTICLE_LAMP_THREADS];  // in w, the sum of weighted squared distances
shared vec3 offsets[PARTICLE_LAMP_THREADS];

void main() {
    ParticleLamp own = job.lamps.at[gl_WorkGroupID.y];
    uint thread = gl_LocalInvocationID.x, stride = (own.sprite_count + MAX_SUMMED - 1u) / MAX_SUMMED;
    vec4 sum = vec4(0.0);
    vec3 offset_sum = vec3(0.0);
    for (uint index = thread * stride; index < own.sprite_count; index += PARTICLE_LAMP_THREADS * stride) {
        Sprite sprite = particle_scene.sprites.at[own.first_sprite + index];
        if (sprite.flags == 0u) continue;
        vec3 from_emitter = sprite.center - particle_scene.emitters.at[sprite.emitter].position, offset = sprite.center - own.center;
        if (own.quadrant != NONE && own.quadrant != uint(from_emitter.x < 0.0) + 2u * uint(from_emitter.z < 0.0)) continue;
        vec3 intensity = sprite.color * particle_scene.emitters.at[sprite.emitter].mean_texel * (sprite.alpha * sprite_area(sprite) * float(stride));
        sum += vec4(intensity, average(intensity) * (dot(offset, offset) + square(sprite.radius)));
        offset_sum += average(intensity) * offset;
    }
    intensities[thread] = sum;
    offsets[thread] = offset_sum;
    barrier();
    if (thread != 0u) return;

    for (uint other = 1u; other < PARTICLE_LAMP_THREADS; other++) {
        sum += intensities[other];
        offset_sum += offsets[other];
    }
    float total = max(average(sum.rgb), 1e-30);
    vec3 offset = offset_sum / total;
    WritableLamps lamps = WritableLamps(uvec2(frame.lights.lamps));
    lamps.at[own.lamp].position = own.center + offset * min(own.radius / max(length(offset), 1e-30), 1.0);
    lamps.at[own.lamp].intensity = sum.rgb;
    lamps.at[own.lamp].spread = sqrt(max(sum.w / total - dot(offset, offset), 0.0));
}
