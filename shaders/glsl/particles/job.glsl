// What the passes that move particles and build their BVH share.
#include "lib/frame.glsl"
#include "lib/random.glsl"

// PAGE_PARTICLES of one emitter. Those from `old_count` on are born in this step.
struct ParticlePage {
    uint emitter;
    uint first_particle;
    uint old_count;
    uint count;
    uint first_serial;  // of the newborn, among all that the emitter has had
    float first_age;    // at the end of this step
    float age_step;
    uint padding;
};
READ_ONLY_ARRAY(ParticlePages, ParticlePage, 16);

// A lamp that stands for the glow of an emitter's particles, or of those in one quadrant around it.
struct ParticleLamp {
    vec3 center;  // of the sphere that the light BVH has for it
    float radius;
    uint first_sprite;
    uint sprite_count;
    uint quadrant;  // or NONE
    uint lamp;
};
READ_ONLY_ARRAY(ParticleLamps, ParticleLamp, 16);

struct ParticleJob {
    ParticlePages pages;
    WritableUvec4s keys;  // its BVH, its emitter and whether it is dead; a Morton code; a serial number; the particle
    ParticleLamps lamps;
    float seconds;  // that this step lasts
    uint step;      // a pass of the sort, or a level of the BVHs, counted from the leaves
    uint count;     // of the threads
    uint sorted_start;
};

#define particle_scene frame.effects.particles

// One of a particle's own random numbers.
float particle_random(uint seed, uint which) {
    return to_unit_interval(hash(seed, which));
}

// Of its square, as a mean over all directions, from which a line shows π/4 of its length.
float sprite_area(Sprite sprite) {
    return 4.0 * sprite.radius * (sprite.radius + 0.25 * PI * length(sprite.half_length));
}
