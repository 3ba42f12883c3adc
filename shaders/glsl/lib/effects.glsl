// Fog volumes, particles, decals and the sky's details as the GPU sees them. Each struct has a Rust counterpart in
// `shaders/src/layout`.
#include "generated/constants.glsl"
#include "lib/arrays.glsl"

// A BVH in depth-first order, which is walked without a stack.
struct BoxNode {
    vec3 low;
    uint next;  // the node after this subtree
    vec3 high;
    uint item;  // NONE for an inner node
};
READ_ONLY_ARRAY(BoxNodes, BoxNode, 16);

struct BoxBvh {
    BoxNodes nodes;
    uint node_count;
    uint padding;
};

// Takes world space to the cube from -1 to 1. Translating first keeps precision far from the origin.
struct UnitSpace {
    vec3 center;
    vec3 rows[3];
};

struct FogVolume {
    UnitSpace space;
    vec3 albedo;
    float density;   // at the height `base`
    float base;
    float thinning;  // the density's rate of exponential decay, per metre of height
    float anisotropy;
    uint is_sphere;
    vec3 noise_velocity;
    float noise_frequency;
    float noise_strength;
    float edge_fade;
    uvec2 padding;
};
READ_ONLY_ARRAY(FogVolumes, FogVolume, 16);

// Cells around the camera, in columns that run away from it. `air/froxels.glsl` places them.
struct FroxelGrid {
    WritableUvec4s cells;
    uvec3 size;
    uint kind;
    float near;    // the distance at which the columns start
    float offset;  // their slices are even within about this distance from there, and then grow
    float growth;
    float top;     // the height above which there is no fog; distances count from where a ray comes down to it
};

struct Decal {
    UnitSpace space;
    uint material;
    uint layers;
    float min_cosine;
    float color_opacity;
    float roughness_opacity;
    uint padding[3];
};
READ_ONLY_ARRAY(Decals, Decal, 16);

struct Particle {
    vec3 position;
    float age;
    vec3 velocity;
    float lifetime;
    // Packed: the mean radiance from all around, and how many samples that is of. Rounds take turns. They are not an
    // array, since glslang would claim the alignment of the first for both.
    uvec2 even_light;
    uvec2 odd_light;
    uint seed;
    uvec3 padding;
};
WRITABLE_ARRAY(Particles, Particle, 16);

// A particle as rays see it: a disc that faces each ray, drawn out along `half_length`.
struct Sprite {
    vec3 center;
    float reach;  // the radius of its bounding sphere; 0 if it is dead
    vec3 half_length;
    float radius;
    vec3 color;  // its albedo, or its radiance
    float alpha;
    uint flags;
    uint particle;
    uint emitter;
    uint turn_and_age;  // two fractions
};
WRITABLE_ARRAY(Sprites, Sprite, 16);

// A complete tree with four children to a node, in heap order. Each leaf has four sprites.
struct SpriteNode {
    vec3 low;
    uint flags;  // of all its sprites
    vec3 high;
    uint count;  // of those that show
};
WRITABLE_ARRAY(SpriteNodes, SpriteNode, 16);

struct SpriteBvh {
    SpriteNodes nodes;
    uint first_sprite;
    uint sprite_count;  // a multiple of PAGE_PARTICLES
    uint capacity;      // a power of 4
    uint padding;
};

// The smoke of a node as one Gaussian, with the same mean and variances.
struct Puff {
    vec3 center;
    float cross_section;  // the integral of its optical depth, in square metres
    vec3 variance;
    float sprite_variance;  // the part of that which each sprite has alone
    vec3 albedo;
    uint emitter;  // NONE if there are several
};
WRITABLE_ARRAY(Puffs, Puff, 16);

// `ParticleEmitter` in the `scene` crate explains most fields.
struct ParticleEmitter {
    vec3 position;
    uint shape;
    vec3 axes[3];
    float spread;  // 1 - cos θ
    vec2 speed;
    vec3 shape_size;
    float drag;
    vec3 travel;  // since the last step
    float turbulence;
    vec3 acceleration;
    float turbulence_frequency;
    vec3 wind;
    uint collision;
    vec2 lifetime;
    float bounce;
    float friction;
    float stretch;
    float spin;
    float size_variation;
    uint seed;
    uvec2 flipbook;
    uint material;  // of its texture, or NONE
    uint flags;
    vec3 mean_texel;  // colour times alpha, over a sprite's square
    float reach;      // about how far its particles get
    float mean_alpha;
    float typical_alpha;  // the mean, weighted by itself
    uint particle_count;
    uint padding;
    vec4 colors[CURVE_SAMPLES];
    float sizes[CURVE_SAMPLES];
};
READ_ONLY_ARRAY(ParticleEmitters, ParticleEmitter, 16);

struct ParticleScene {
    Particles particles;
    ParticleEmitters emitters;
    Sprites sprites;
    Puffs puffs;  // one for each node of SMOKE_BVH
    SpriteBvh bvhs[2];
};

// What a sky has beside its map.
struct SkyDetail {
    Vec4s clear_texels;  // the map without the clouds' mean light
    float cloud_cover;   // 0 if there are none
    float cloud_altitude;
    vec3 cloud_sunlight;  // the radiance of a cloud is about the sum of these two
    float cloud_frequency;
    vec3 cloud_skylight;
    float star_radiance;
    vec3 to_sun;
    float moon_size;  // its angular radius, or 0 if it gives no light
    vec3 to_moon;
    float padding;
    vec2 cloud_velocity;
};

struct Effects {
    FogVolumes fog_volumes;
    BoxBvh fog_bvh;
    Decals decals;  // from the lowest to the topmost
    BoxBvh decal_bvh;
    ParticleScene particles;
};

vec3 direction_in(UnitSpace space, vec3 direction) {
    return direction * mat3(space.rows[0], space.rows[1], space.rows[2]);
}

vec3 position_in(UnitSpace space, vec3 position) {
    return direction_in(space, position - space.center);
}

uvec2 light_of(Particles particles, uint index, uint turn) {
    uvec2 even = particles.at[index].even_light, odd = particles.at[index].odd_light;
    return turn == 0u ? even : odd;
}
