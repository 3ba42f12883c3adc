// What a custom material may rely on. Fields and functions are added here, and never changed or removed.
#include "material/textures.glsl"
#include "material/vertex_interface.glsl"

// Where the material is asked. Directions are unit vectors in world space.
struct MaterialHit {
    vec3 position;
    vec3 object_position;  // on an analytic sphere, a point of the unit sphere
    vec3 normal;           // interpolated, on the viewer's side, before any normal map
    vec3 object_normal;    // geometric, of the front
    vec3 tangent;
    vec3 bitangent;
    vec3 view;  // towards where the ray came from
    bool is_front;
    vec2 uv;
    vec2 uv1;
    vec4 color;  // the vertex colour
    uvec2 pixel;
    float time;
    float looped_time;
    vec4 params[4];
    mat4x3 world_from_object;

    // Private to the texture functions.
    uint _material;
    Footprint _footprint;
};

// What the material changes. It arrives filled in from the factors and textures, with their meanings.
struct Surface {
    vec3 base_color;
    float metallic;
    float roughness;
    vec3 normal;  // in world space, on the viewer's side
    vec3 emission;
    float occlusion;
    float ior;
    float specular;
    vec3 specular_color;
    float transmission;
    float clearcoat;
    float clearcoat_roughness;
    vec3 clearcoat_normal;
    vec3 sheen_color;
    float sheen_roughness;
    float anisotropy;
    vec3 anisotropy_direction;
    float iridescence;
    float iridescence_ior;
    float iridescence_thickness;
    float diffuse_transmission;
    vec3 diffuse_transmission_color;

    // Private to the BSDF.
    float _normal_variance;  // of a normal map that is finer than the ray
    float _lift;             // from the face up to the smooth surface that it stands for
    bool _is_card;           // whether the vertex normal has been turned far from the face's, as on grass
};

vec4 _custom_texture(MaterialHit hit, uint role, vec2 uv) {
    uint slot = HAS_TEXTURES ? find_slot(hit._material, role) : NONE;
    float level;
    return slot != NONE ? sample_slot(slot, uv, hit._footprint, level) : vec4(1.0);
}

// The texture in `TextureSlot::CustomColor(index)`, decoded from sRGB. White if there is none.
vec4 color_texture(MaterialHit hit, uint index, vec2 uv) {
    return _custom_texture(hit, ROLE_CUSTOM_COLOR + index, uv);
}

// The texture in `TextureSlot::CustomData(index)`, as it is stored. White if there is none.
vec4 data_texture(MaterialHit hit, uint index, vec2 uv) {
    return _custom_texture(hit, ROLE_CUSTOM_DATA + index, uv);
}
