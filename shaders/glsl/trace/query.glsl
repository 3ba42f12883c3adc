// The `query` tracer.
#include "trace/driver.glsl"
#include "trace/sphere_candidate.glsl"

Hit find_hit(inout ShadowRay shadow, Ray ray, inout RayOptions options, bool accepts_any_hit) {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, accelerationStructureEXT(frame.tlas), ray_flags(options, accepts_any_hit),
        instance_mask(options), ray.origin, ray.t_min, ray.direction, ray.t_max);
    Hit sphere = MISS;
    while (rayQueryProceedEXT(query)) {
        uint instance = rayQueryGetIntersectionInstanceCustomIndexEXT(query, false);
        if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT) {
            Hit hit = Hit(rayQueryGetIntersectionTEXT(query, false), instance,
                rayQueryGetIntersectionGeometryIndexEXT(query, false),
                rayQueryGetIntersectionPrimitiveIndexEXT(query, false),
                rayQueryGetIntersectionBarycentricsEXT(query, false));
            bool is_front = rayQueryGetIntersectionFrontFaceEXT(query, false);
            if (accept_reported(hit, is_front, ray.direction, options)) rayQueryConfirmIntersectionEXT(query);
        } else if (HAS_SPHERES) {
            bool has_hit = rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT;
            Ray local = Ray(rayQueryGetIntersectionObjectRayOriginEXT(query, false), ray.t_min,
                rayQueryGetIntersectionObjectRayDirectionEXT(query, false),
                has_hit ? rayQueryGetIntersectionTEXT(query, true) : ray.t_max);
            bool is_opaque = rayQueryGetIntersectionCandidateAABBOpaqueEXT(query) && !tests_every_candidate(options);
            if (hit_sphere(local, instance, is_opaque, ray.direction, options, sphere)) {
                rayQueryGenerateIntersectionEXT(query, sphere.t);
            }
        }
    }
    uint kind = rayQueryGetIntersectionTypeEXT(query, true);
    if (kind == gl_RayQueryCommittedIntersectionNoneEXT) return MISS;
    if (kind == gl_RayQueryCommittedIntersectionGeneratedEXT) return sphere;
    bool is_front = rayQueryGetIntersectionFrontFaceEXT(query, true);
    Hit closest = Hit(rayQueryGetIntersectionTEXT(query, true), rayQueryGetIntersectionInstanceCustomIndexEXT(query, true),
        rayQueryGetIntersectionGeometryIndexEXT(query, true), rayQueryGetIntersectionPrimitiveIndexEXT(query, true),
        rayQueryGetIntersectionBarycentricsEXT(query, true));
    resolve_static_hit(closest, is_front);
    note_side(options, is_front);
    return closest;
}
