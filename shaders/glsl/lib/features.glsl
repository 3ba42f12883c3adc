// What the scene uses. The driver compiles out the rest. `shaders/src/features.rs` describes each.
#include "generated/constants.glsl"

layout(constant_id = 0) const uint FEATURES = 0;
// Whether this is a ray tracing pipeline that NVIDIA's driver emulates. docs/drivers.md lists its faults.
layout(constant_id = 4) const bool IS_EMULATED = false;

const bool HAS_CUTOUTS = (FEATURES & FEATURE_CUTOUTS) != 0u;
const bool HAS_BLENDING = (FEATURES & FEATURE_BLENDING) != 0u;
const bool HAS_SPHERES = (FEATURES & FEATURE_SPHERES) != 0u;
const bool HAS_CUSTOM_MATERIALS = (FEATURES & FEATURE_CUSTOM_MATERIALS) != 0u;
const bool HAS_TEXTURES = (FEATURES & FEATURE_TEXTURES) != 0u;
const bool HAS_GLASS = (FEATURES & FEATURE_GLASS) != 0u;
const bool HAS_SPECULAR = (FEATURES & FEATURE_SPECULAR) != 0u;
const bool HAS_CLEARCOAT = (FEATURES & FEATURE_CLEARCOAT) != 0u;
const bool HAS_SHEEN = (FEATURES & FEATURE_SHEEN) != 0u;
const bool HAS_ANISOTROPY = (FEATURES & FEATURE_ANISOTROPY) != 0u;
const bool HAS_IRIDESCENCE = (FEATURES & FEATURE_IRIDESCENCE) != 0u;
const bool HAS_EMITTERS = (FEATURES & FEATURE_EMITTERS) != 0u;
const bool DRAWS_AOV = (FEATURES & FEATURE_AOV) != 0u;
const bool IS_RAY_QUERY = (FEATURES & FEATURE_RAY_QUERIES) != 0u;
const bool HAS_FOG = (FEATURES & FEATURE_FOG) != 0u;
const bool HAS_SPLIT_VISIBILITY = (FEATURES & FEATURE_SPLIT_VISIBILITY) != 0u;
const bool HAS_VOLUMES = (FEATURES & FEATURE_VOLUMES) != 0u;
const bool HAS_DISPERSION = (FEATURES & FEATURE_DISPERSION) != 0u;
const bool HAS_DIFFUSE_TRANSMISSION = (FEATURES & FEATURE_DIFFUSE_TRANSMISSION) != 0u;
const bool HAS_UNLIT = (FEATURES & FEATURE_UNLIT) != 0u;
const bool HAS_OUTLINES = (FEATURES & FEATURE_OUTLINES) != 0u;
const bool HAS_LAMPS = (FEATURES & FEATURE_LAMPS) != 0u;
const bool HAS_RADIANCE_CACHE = (FEATURES & FEATURE_RADIANCE_CACHE) != 0u;
const bool FILTERS_IN_SHADER = (FEATURES & FEATURE_SHADER_ANISOTROPY) != 0u;
const bool HAS_FOG_VOLUMES = (FEATURES & FEATURE_FOG_VOLUMES) != 0u;
const bool HAS_PARTICLES = (FEATURES & FEATURE_PARTICLES) != 0u;
const bool HAS_DECALS = (FEATURES & FEATURE_DECALS) != 0u;
const bool HAS_PROJECTED_TEXTURES = (FEATURES & FEATURE_PROJECTED_TEXTURES) != 0u;
const bool HAS_SKY_DETAIL = (FEATURES & FEATURE_SKY_DETAIL) != 0u;
const bool HAS_FOREGROUND = (FEATURES & FEATURE_FOREGROUND) != 0u;
const bool IS_TRANSPARENT = (FEATURES & FEATURE_TRANSPARENT) != 0u;
const bool HAS_AIR = HAS_FOG_VOLUMES || HAS_PARTICLES;
const bool HAS_LIGHT_BVH = HAS_LAMPS || HAS_EMITTERS;

// Kernels whose samples are filtered define this before their includes: those of `realtime`, and the ambient probes.
#if defined(DENOISED)
const bool IS_DENOISED = true;
#else
const bool IS_DENOISED = false;
#endif

// Those that find only the bounce light of `realtime` define this too. They take fog and smoke with less detail.
#if defined(INDIRECT)
const bool IS_INDIRECT = true;
#else
const bool IS_INDIRECT = false;
#endif
