// The lights as the GPU sees them. Each struct has a twin in `shaders/src/layout`.
#include "lib/arrays.glsl"

struct Lamp {
    vec3 position;
    float size;  // a radius, or for a sun the height of its cone
    vec3 direction;
    float inverse_range;
    vec3 intensity;
    float probability;  // of picking this sun
    float cone_scale;
    float cone_offset;
    uvec2 padding;
};
READ_ONLY_ARRAY(Lamps, Lamp, 16);

// Nodes are in depth-first order: a left child follows its parent, and a right child follows its sibling's subtree.
struct LightNode {
    vec3 center;
    float radius;
    float intensity;
    uint parent;
    uint next;  // the node after this subtree
    uint instance;  // in a leaf: the emitter's instance, or NONE for a lamp
    uint index;     // in a leaf: the emitter's geometry, or the lamp
    uvec3 padding;
};
READ_ONLY_ARRAY(LightNodes, LightNode, 16);

struct Lights {
    Lamps lamps;  // suns first
    LightNodes nodes;
    Uints emitter_nodes;
    Uints brightest_emitters;  // nodes
    uint sun_count;
    uint lamp_count;  // suns included
    uint node_count;
    uint brightest_count;
    float environment_probability;
    float bvh_probability;
    uint has_sized_lamps;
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
