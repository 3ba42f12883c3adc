// Tables of how much light a lobe returns, by the root of the view's cosine and by roughness.
// They are square slices in one buffer, laid out by the constants in `shaders/src/layout/material.rs`.
#include "lib/math.glsl"

// The root of (η - 1) / (η + 1) at the last glass slice: an index of about 4.5.
const float MAX_CONTRAST = 0.8;
// At an index of 1, no one facet explains a refraction.
const float MIN_ROUGH_IOR = 1.001;
