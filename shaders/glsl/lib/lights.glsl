// The lights as the GPU sees them. Each struct has a Rust counterpart in `shaders/src/layout`.
#include "lib/arrays.glsl"

struct Lamp {
    vec3 position;
    float size;  // a radius, or for a sun 1 - cos θ of its cone
    vec3 direction;
    float inverse_range;
    vec3 intensity;
    float probability;  // of picking this sun
    float cone_scale;
    float cone_offset;
    float spread;  // the radius of the particles that it stands for
    uint pattern;  // the material of its projected texture, or NONE
    vec3 right;
    float pattern_scale;  // from metres, or from the slope off its axis, to UV
};
READ_ONLY_ARRAY(Lamps, Lamp, 16);

// Nodes are in depth-first order: a left child follows its parent, and a right child follows its sibling's subtree.
struct LightNode {
    vec3 center;
    float radius;
    vec3 axis;
    float cos_spread;     // every light's own axis or normal lies within this angle of `axis`
    float intensity;      // the sum of the lights' peak intensities, in candela
    float cos_falloff;    // no light shines further than this angle from its own axis
    float inverse_range;  // of the light with the longest range
    uint is_two_sided;
    uint key;       // a hash of which lights it holds
    uint next;      // the node after this subtree
    uint instance;  // in a leaf: the emitter's instance, or NONE for a lamp
    uint index;     // in a leaf: the emitter's geometry, or the lamp
};
READ_ONLY_ARRAY(LightNodes, LightNode, 16);

struct Lights {
    Lamps lamps;  // suns first
    LightNodes nodes;
    Uints emitter_nodes;
    uint sun_count;
    uint lamp_count;  // suns included
    uint node_count;
    uint emitter_count;
    uint emitter_root;  // the subtree of all emitters, which comes after all lamps
    float environment_probability;
    float bvh_probability;
    uint has_sized_lamps;
};

// One direction at a corner of the ambient grid. `ambient/grid.glsl` reads it.
struct AmbientFace {
    uvec2 light;
    float confidence;
};
WRITABLE_ARRAY(AmbientFaces, AmbientFace, 4);

// Whether a wall parts the light around a corner of the ambient grid. `ambient/sides.glsl` reads it.
struct AmbientSides {
    vec3 lookouts[AMBIENT_LOOKOUTS];
    float lights[AMBIENT_LOOKOUTS];  // of the probes that see each
    uint used;      // a bit for each
    uint darkest;
    uint brightest;
    float parting;  // from 0 for one light to 1 for a light on each side
    uint candidate;  // for the next lookout: a rank, and then a probe
};
WRITABLE_ARRAY(AmbientSidesArray, AmbientSides, 4);

struct AmbientGrid {
    Counters keys;  // 0 for a free slot
    AmbientFaces faces;
    AmbientSidesArray sides;
    Counters coarsening;  // the bits of a float: the levels that are added where light is hard to find
    uint bucket_mask;
    uint padding;
};

struct Environment {
    Vec4s texels;
    Floats cdfs;    // one for each row, then one over the rows
    Vec4s ambient;  // prefiltered layers
    uvec2 size;
    vec3 scale;
    float turns;
};
