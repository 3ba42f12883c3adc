// What a custom material's vertex function may rely on. Fields and functions are added here, and never changed or removed.
#include "material/textures.glsl"

// One vertex, after any morph targets and before any joints.
struct MaterialVertex {
    vec3 position;  // in object space
    vec3 normal;
    bool derives_normal;  // whether the normal then turns with the surface, as found from nearby positions
    vec2 uv;
    vec4 color;
    mat4x3 world_from_object;  // the identity, if instances share the vertices
    float time;
    float looped_time;
    vec4 params[4];

    // Private to the texture function.
    uint _material;
};

// The texture in `TextureSlot::CustomData(index)`, at its sharpest level. White if there is none.
vec4 data_texture(MaterialVertex at, uint index, vec2 uv) {
    uint slot = find_slot(at._material, ROLE_CUSTOM_DATA + index);
    float level;
    return slot != NONE ? sample_slot(slot, uv, POINT_FOOTPRINT, level) : vec4(1.0);
}

// Private to the built-in materials: the angle reached at about this many radians a second. The rate is rounded to
// whole turns in a loop of the clock, so that nothing jumps there (Tessendorf 2001).
float _phase(float rate, float looped_time) {
    float loop = float(CLOCK_LOOP_SECONDS);
    return 2.0 * PI * fract(round(rate * loop / (2.0 * PI)) * (looped_time / loop));
}
