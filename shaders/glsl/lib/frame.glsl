// The scene and the view as the GPU sees them. Each struct has a Rust counterpart in `shaders/src/layout`.
#include "lib/clock.glsl"
#include "lib/effects.glsl"
#include "lib/features.glsl"
#include "lib/lights.glsl"
#include "lib/math.glsl"

struct Instance {
    vec4 world_from_object[3];  // rows
    uint first_part;
    uint shape;
    uint first_emitter;
    uint flags;
};
READ_ONLY_ARRAY(Instances, Instance, 16);

// Only for the instances that are tinted or outlined.
struct Tint {
    vec3 color;
    float alpha;
    vec3 emission;
    uint outline;  // its colour in sRGB, and its width as a fraction of MAX_OUTLINE_PIXELS; or 0
};
READ_ONLY_ARRAY(Tints, Tint, 16);

// A BLAS as a group of instances uses it.
struct Shape {
    vec3 center;
    uint part_count;
    vec3 reach;
    uint flags;
    uvec2 structure;
    uint layers;
    uint padding;
};
READ_ONLY_ARRAY(Shapes, Shape, 16);

// A geometry with its material.
struct Part {
    Vec3s positions;
    Uvec3s triangles;
    Uvec2s directions;  // octahedral normal and tangent; the tangent's lowest bit is its handedness
    Vec2s uvs;          // one set after another
    Uvec2s colors;      // 16-bit RGBA
    Floats emission_cdf;  // only for emitters: over the subdivisions of all triangles
    uint material;
    uint flags;
    uint vertex_count;
    uint uv_sets;
    uint triangle_count;
    uint emitter;  // among its instance's emitters, or NONE
    Vec3s previous_positions;  // only if posed
    uvec2 outline_triangles;   // the first, and the one after the last
    uvec2 opacity_map;         // its address, or 0
};
READ_ONLY_ARRAY(Parts, Part, 16);

struct Material {
    vec3 base_color;
    float alpha;
    vec3 emission;
    uint flags;
    float metallic;
    float roughness;
    float specular;
    float ior;
    vec3 specular_color;
    float normal_scale;
    uint first_slot;
    uint slot_count;
    uint alpha_slot;     // or NONE
    uint emission_slot;  // or NONE
    float alpha_cutoff;
    uint custom;  // or NONE
    uint normal_slot;  // the map that tangents follow, or NONE
    float occlusion_strength;
    vec3 absorption;
    float transmission;
    vec3 sheen_color;
    float sheen_roughness;
    float clearcoat;
    float clearcoat_roughness;
    float clearcoat_normal_scale;
    float anisotropy;
    vec2 anisotropy_direction;
    vec2 iridescence_thickness;
    float iridescence;
    float iridescence_ior;
    float dispersion;
    float normal_length;  // the mean length of the normal map's texels, which should be 1
    vec3 diffuse_transmission_color;
    float diffuse_transmission;
    uint opacity_key;  // of the opacity maps that hold for it
    uint padding[3];
    vec4 params[4];
};
READ_ONLY_ARRAY(Materials, Material, 16);

// One texture of one material.
struct Slot {
    vec3 u_from_uv;
    uint image;
    vec3 v_from_uv;
    uint sampler_index;
    uint role;
    uint uv_set;
    float lod_bias;  // log2 of the texels across a unit of UV
    uint anisotropic_sampler;  // or NONE
};
READ_ONLY_ARRAY(Slots, Slot, 16);

struct Camera {
    vec3 position;
    uint is_orthographic;
    vec3 right;
    float near;
    vec3 up;
    float far;
    vec3 forward;
    float aperture;
    vec2 half_extent;  // at a depth of 1
    float focus_distance;
    float pixel_size;  // at a depth of 1
    uint hidden_layers;
    uint foreground;  // its layers
};

struct Fade {
    vec3 color;
    float strength;   // 0 without one
    vec3 extinction;  // per metre beyond `start`, as is the next
    float start;
    vec3 inscattering;
    uint falloff;  // FALLOFF_
};

struct Fog {
    vec3 color;
    float density;  // at `base`
    float base;
    float thinning;  // the density's rate of exponential decay, per metre of height
    Fade fade;
};

struct Frame {
    Instances instances;
    Instances previous_instances;  // before the latest changes
    Tints tints;
    Shapes shapes;
    Parts parts;
    Materials materials;
    Slots slots;
    uvec2 tlas;  // the driver's acceleration structure, or our own BVH
    Vec2s albedo_tables;
    Counters rejected_samples;
    Uvec4s camera_media;  // the volumes around the camera, if the scene has any
    Uvec2s static_geometries;  // the slot and the geometry behind each geometry of the static BLAS
    Vec2s light_visibility;  // only in `realtime`
    uvec2 cache_checksums;   // with the next, a `RadianceCache`; only with HAS_RADIANCE_CACHE
    uvec2 cache_cells;
    uvec2 size;
    Lights lights;
    Environment environment;
    AmbientGrid ambient;  // only in `reflect` and `raster`
    Effects effects;
    SkyDetail sky;
    FroxelGrid fog_sums;  // not in `path`, and nor is the next
    FroxelGrid fog_surround;
    uint settled_particle_light;  // which of a particle's two is complete before the view's kernel runs
    uint newest_particle_light;   // and which is after it
    Camera camera;
    Fog fog;
    uint seed;
    uint bounces;
    uint aov;
    Clock time;
    uint previous_count;  // 0 if nothing has moved since the view was last drawn
    uint instance_count;
    float cell_angle;  // the width of the cells of cached light, over their distance from the camera
    uint were_billboards_turned_away;  // whether the previous instances face another camera than this view had
    uint padding;
};

#if defined(TRACER_PIPELINE) && defined(STAGE_RAY_GENERATION)
// NVIDIA's emulated pipelines lose values from this block that they have hoisted over a trace. So there each trace sets
// an index, which is always 0, though the compiler cannot tell.
uint frame_index_from_trace = 0u;
layout(set = 0, binding = 3, scalar) uniform FrameBlock { Frame frames[2]; };
#define INDEXED_FRAME frames[frame_index_from_trace]
#define frame INDEXED_FRAME
#else
layout(set = 0, binding = 3, scalar) uniform FrameBlock { Frame frame; };
#endif

mat3 linear_part(Instance instance) {
    return transpose(
        mat3(instance.world_from_object[0].xyz, instance.world_from_object[1].xyz, instance.world_from_object[2].xyz));
}

vec3 translation(Instance instance) {
    return vec3(instance.world_from_object[0].w, instance.world_from_object[1].w, instance.world_from_object[2].w);
}

// The shape's flags as they apply to this instance. An outline needs the any-hit test, though its material is opaque.
uint instance_shape_flags(Instance instance, Shape shape) {
    return (instance.flags & INSTANCE_OUTLINE) != 0u ? shape.flags & ~SHAPE_ALL_OPAQUE | SHAPE_NONE_OPAQUE : shape.flags;
}

uint layers_of(uint slot) {
    return frame.shapes.at[frame.instances.at[slot].shape].layers;
}

// A camera that hides no layer also sees what is on none.
bool is_hidden_from_camera(uint slot) {
    return frame.camera.hidden_layers != 0u && (layers_of(slot) & ~frame.camera.hidden_layers) == 0u;
}

float instance_radius(uint slot) {
    Instance instance = frame.instances.at[slot];
    mat3 linear = linear_part(instance);
    return length(mat3(abs(linear[0]), abs(linear[1]), abs(linear[2])) * frame.shapes.at[instance.shape].reach);
}
