#include "material/interface.glsl"

// What ray generation hands to a material's callable shader, which fetches the rest of the hit itself.
struct MaterialCall {
    Intersection isect;
    vec3 direction;
    Footprint footprint;
    Surface surface;
};
