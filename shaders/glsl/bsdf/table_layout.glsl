// Tables of how much light a lobe returns, by the root of the view's cosine and by roughness.
// They are square slices in one buffer. `albedo_tables.rs` knows where each table starts.

const uint FINE_SIDE = 32u;
const uint COARSE_SIDE = 16u;
const uint GLASS_STEPS = 16u;      // of refractive contrast, for entering and again for leaving
const uint ANISOTROPY_STEPS = 8u;  // of strength, and for each of them of the view's azimuth

const uint GGX_TABLE = 0u;
const uint SHEEN_TABLE = GGX_TABLE + FINE_SIDE * FINE_SIDE;
const uint GLASS_TABLE = SHEEN_TABLE + FINE_SIDE * FINE_SIDE;
const uint COARSE_SLICE = COARSE_SIDE * COARSE_SIDE;
const uint ANISOTROPY_TABLE = GLASS_TABLE + 2u * GLASS_STEPS * COARSE_SLICE;

// The root of (η - 1) / (η + 1) at the last glass slice: an index of about 4.5.
const float MAX_CONTRAST = 0.8;
// At an index of 1, no one facet explains a refraction.
const float MIN_ROUGH_IOR = 1.001;
