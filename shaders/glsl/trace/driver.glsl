// What the two tracers on the driver's acceleration structure share.

// A driver would trace them one after the other, and keep more of the kernel's state meanwhile.
const bool FUSES_SHADOW_RAYS = false;

uint ray_flags(RayOptions options, bool accepts_any_hit) {
    uint flags = accepts_any_hit ? gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT : 0u;
    if (tests_every_candidate(options)) return flags | gl_RayFlagsNoOpaqueEXT;
    return HAS_CANDIDATES ? flags : flags | gl_RayFlagsOpaqueEXT;
}
