// Code shared by the two tracers that use the driver's acceleration structures.

// The driver would trace the two rays one after the other anyway, and keep more of the kernel's state live meanwhile.
const bool FUSES_SHADOW_RAYS = false;
// A driver tests opaque triangles itself, so a second ray has to look for a front where a back was hit.
const bool BIASES_BACK_FACES = false;

uint ray_flags(RayOptions options, bool accepts_any_hit) {
    uint flags = accepts_any_hit ? gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT : 0u;
    return tests_every_candidate(options) ? flags | gl_RayFlagsNoOpaqueEXT : flags;
}
