#include "trace/ray.glsl"

struct Payload {
    Hit hit;
    RayOptions options;
};

#if defined(STAGE_RAY_GENERATION)
layout(location = 0) rayPayloadEXT Payload payload;
#else
layout(location = 0) rayPayloadInEXT Payload payload;
#endif

#if defined(STAGE_CLOSEST_HIT) || defined(STAGE_ANY_HIT)
// Triangles and spheres both report two coordinates, so they share their hit shaders.
hitAttributeEXT vec2 hit_coordinates;

// A sphere reports its entry as kind 0.
bool reported_front() {
    return gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT || gl_HitKindEXT == 0u;
}

Hit reported_hit() {
    return Hit(gl_HitTEXT, gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID, hit_coordinates);
}
#endif
