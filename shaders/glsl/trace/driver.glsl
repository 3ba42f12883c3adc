// What the two tracers on the driver's acceleration structure share.

// A driver would trace them one after the other, and keep more of the kernel's state meanwhile.
const bool TAKES_SHADOWS_ALONG = false;

uint ray_flags(Rules rules, bool any_will_do) {
    uint flags = any_will_do ? gl_RayFlagsTerminateOnFirstHitEXT | gl_RayFlagsSkipClosestHitShaderEXT : 0u;
    if (tests_every_candidate(rules)) return flags | gl_RayFlagsNoOpaqueEXT;
    return HAS_CANDIDATES ? flags : flags | gl_RayFlagsOpaqueEXT;
}
