#include "trace/ray.glsl"
#include "trace/sphere.glsl"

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
hitAttributeEXT vec2 barycentrics;

// Triangles and spheres share their hit shaders. A sphere reports its entry as kind 0, and its exit as 1.
bool reported_front() {
    return gl_HitKindEXT == gl_HitKindFrontFacingTriangleEXT || gl_HitKindEXT == 0u;
}

Hit reported_hit() {
    bool is_sphere = HAS_SPHERES && gl_HitKindEXT <= 1u;
    vec2 coordinates = is_sphere ? crossing_coordinates(gl_ObjectRayOriginEXT, gl_ObjectRayDirectionEXT, gl_HitKindEXT == 0u) : barycentrics;
    return Hit(gl_HitTEXT, gl_InstanceCustomIndexEXT, gl_GeometryIndexEXT, gl_PrimitiveID, coordinates);
}
#endif
