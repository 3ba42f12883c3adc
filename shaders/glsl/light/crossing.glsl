// Which glass a shadow ray crosses, as if it did not bend. BSDF samples share that light by MIS.
//
// A BSDF sample finds a broad light through any glass, and gets the refraction right. It finds a small one rarely, as
// fireflies, and a point never. So the smaller the light, the more kinds of glass its shadow rays cross. A small light
// behind curved glass is still left to BSDF samples, which find its caustic.
#include "bsdf/lobes.glsl"
#include "material/curvature.glsl"

const uint CROSSES_THIN = 0u;    // smooth and thin-walled, which bends nothing
const uint CROSSES_FLAT = 1u;    // flat solids, and slightly rough glass
const uint CROSSES_CURVED = 2u;
const uint CROSSES_ALL = 3u;

// Rougher glass spreads light so widely that NEE at the glass itself finds it well.
const float MAX_CROSSED_ROUGHNESS = 0.35;
// A light counts as small if it is sampled with more than this density, in solid angle.
const float MIN_SMALL_LIGHT_PDF = 10.0;

// `realtime` would clamp caustics away as fireflies.
const uint SMALL_LIGHT_CROSSING = IS_DENOISED ? CROSSES_CURVED : CROSSES_FLAT;

// A density of 0 is that of a light which no ray can hit.
bool is_small_light(float pdf) {
    return pdf == 0.0 || pdf > MIN_SMALL_LIGHT_PDF;
}

uint light_crossing(float pdf) {
    return pdf == 0.0 ? CROSSES_CURVED : pdf > MIN_SMALL_LIGHT_PDF ? SMALL_LIGHT_CROSSING : CROSSES_THIN;
}

// What a shadow ray must be allowed to cross, to get through this glass.
uint glass_crossing(Intersection isect, SurfacePoint point, Bsdf bsdf) {
    if (is_thin_dielectric(bsdf)) return CROSSES_THIN;
    if (bsdf.glass == 0.0 || bsdf.alpha.x > square(MAX_CROSSED_ROUGHNESS)) return CROSSES_ALL;
    return bsdf.is_thin || is_flat(isect, point) ? CROSSES_FLAT : CROSSES_CURVED;
}

uint crossing_flags(uint crossing) {
    return HAS_GLASS ? crossing << RAY_CROSSING_SHIFT : 0u;
}
