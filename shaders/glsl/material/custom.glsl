// Runs a custom material: as a callable shader on `pipeline`, and through a switch elsewhere.

#if defined(TRACER_PIPELINE)
#include "material/call.glsl"

layout(location = 0) callableDataEXT MaterialCall call;

void run_custom_material(uint custom, Intersection isect, vec3 direction, Footprint footprint, inout Surface surface) {
    call = MaterialCall(isect, direction, footprint, surface);
    executeCallableEXT(custom, 0);
    surface = call.surface;
}
#else
#include "material/material_hit.glsl"
// Defines `void custom_surface(uint, MaterialHit, inout Surface)`.
#include "generated/surfaces.glsl"

void run_custom_material(uint custom, Intersection isect, vec3 direction, Footprint footprint, inout Surface surface) {
    custom_surface(custom, material_hit(isect, direction, footprint), surface);
}
#endif

// Brings whatever a shader wrote back into the ranges that the BSDF assumes.
void clamp_surface(inout Surface surface, SurfacePoint point) {
    surface.base_color = clamp(surface.base_color, 0.0, 1.0);
    surface.metallic = saturate(surface.metallic);
    surface.roughness = saturate(surface.roughness);
    surface.normal = normalize_or(surface.normal, point.normal);
    surface.emission = max(surface.emission, 0.0);
    surface.occlusion = saturate(surface.occlusion);
    surface.ior = max(surface.ior, 1.0);
    surface.specular = saturate(surface.specular);
    surface.specular_color = max(surface.specular_color, 0.0);
    surface.transmission = saturate(surface.transmission);
    surface.diffuse_transmission = saturate(surface.diffuse_transmission);
    surface.diffuse_transmission_color = clamp(surface.diffuse_transmission_color, 0.0, 1.0);
    surface.clearcoat = saturate(surface.clearcoat);
    surface.clearcoat_roughness = saturate(surface.clearcoat_roughness);
    surface.clearcoat_normal = normalize_or(surface.clearcoat_normal, point.normal);
    surface.sheen_color = clamp(surface.sheen_color, 0.0, 1.0);
    surface.sheen_roughness = saturate(surface.sheen_roughness);
    surface.anisotropy = saturate(surface.anisotropy);
    surface.iridescence = saturate(surface.iridescence);
    surface.iridescence_ior = max(surface.iridescence_ior, 1.0);
}
