// Tables of each lobe's directional albedo, indexed by the square root of the view's cosine and by roughness.
// They are square slices in one buffer, laid out by the constants in `shaders/src/layout/material.rs`.
#include "lib/math.glsl"

// The square root of (η - 1) / (η + 1) at the last glass slice, which is an IOR of about 4.5.
const float MAX_CONTRAST = 0.8;
// At an IOR of exactly 1, the half vector of a refraction is undefined.
const float MIN_ROUGH_IOR = 1.001;
