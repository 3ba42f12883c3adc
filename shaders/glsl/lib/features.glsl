// What the scene uses. The driver compiles out the rest. `Features` in Rust has the same bits.

layout(constant_id = 0) const uint FEATURES = 0;

const bool HAS_CUTOUTS = (FEATURES & 0x1u) != 0u;
const bool HAS_BLENDING = (FEATURES & 0x2u) != 0u;
const bool HAS_SPHERES = (FEATURES & 0x4u) != 0u;
const bool HAS_CUSTOM_MATERIALS = (FEATURES & 0x8u) != 0u;
const bool HAS_TEXTURES = (FEATURES & 0x10u) != 0u;
const bool HAS_GLASS = (FEATURES & 0x20u) != 0u;
const bool HAS_SPECULAR = (FEATURES & 0x40u) != 0u;
const bool HAS_CLEARCOAT = (FEATURES & 0x80u) != 0u;
const bool HAS_SHEEN = (FEATURES & 0x100u) != 0u;
const bool HAS_ANISOTROPY = (FEATURES & 0x200u) != 0u;
const bool HAS_IRIDESCENCE = (FEATURES & 0x400u) != 0u;
const bool HAS_EMITTERS = (FEATURES & 0x800u) != 0u;
const bool DRAWS_AOV = (FEATURES & 0x1000u) != 0u;
const bool IS_RAY_QUERY = (FEATURES & 0x2000u) != 0u;
const bool HAS_FOG = (FEATURES & 0x4000u) != 0u;
const bool HAS_SPLIT_VISIBILITY = (FEATURES & 0x8000u) != 0u;  // something is hidden from shadow rays or from bounces
