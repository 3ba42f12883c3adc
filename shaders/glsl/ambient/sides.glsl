// Tells the sides of a wall apart, so that the ambient grid does not carry light through it.
//
// Each corner keeps a few lookouts: points in the air that cannot see each other. If the probes that see one are far
// darker than those that see another, the corner is parted, and a point's side is that of the lookouts that it sees.
// That takes many rays, so only the corners that the camera overlooks have lookouts. Elsewhere a wall hides its far side.
#include "ambient/grid.glsl"
#include "trace/tracer.glsl"

const uint RAY_FINDS_WALLS = RAY_SHADOW | RAY_SKIPS_LAYERS | RAY_SKIPS_OUTLINES | RAY_SKIPS_BACKDROPS;
// A point looks from this many cells above its surface, or else from half-way to what is there, to see past small things.
const float VANTAGE_CELLS = 0.2;

struct Vantage {
    vec3 position;
    vec3 lift;  // how far it has yet to rise
};

// `position` is clear of the surface.
Vantage vantage_on(vec3 position, vec3 normal, float level) {
    return Vantage(position, VANTAGE_CELLS * exp2(level) * normal);
}

// Which of a corner's `wanted` lookouts are in sight. The vantage rises first, in the same loop, since each place that
// traces takes long to compile.
uint seen_lookouts(uint slot, uint wanted, inout Vantage vantage) {
    uint seen = 0u;
    [[dont_unroll]] while (wanted != 0u || vantage.lift != vec3(0.0)) {
        bool rises = vantage.lift != vec3(0.0);
        uint lookout = uint(findLSB(wanted));
        vec3 way = rises ? 2.0 * vantage.lift : frame.ambient.sides.at[slot].lookouts[lookout] - vantage.position;
        Ray ray = Ray(vantage.position, 0.0, normalize(way), length(way));
        ShadowRay none = NO_SHADOW_RAY;
        RayOptions options = ray_options(RAY_FINDS_WALLS, 0u);
        Hit hit = trace(none, ray, options, !rises);
        if (rises) {
            vantage = Vantage(vantage.position + (hit.instance == NONE ? vantage.lift : 0.5 * hit.t * ray.direction), vec3(0.0));
        } else {
            if (hit.instance == NONE) seen |= 1u << lookout;
            wanted &= wanted - 1u;
        }
    }
    return seen;
}

// Whether these lookouts are on one side. Through a door, a point may see those of two.
bool are_on_one_side(uint slot, uint lookouts) {
    float darkest = FAR_AWAY, brightest = 0.0;
    for (; lookouts != 0u; lookouts &= lookouts - 1u) {
        float light = frame.ambient.sides.at[slot].lights[findLSB(lookouts)];
        darkest = min(darkest, light);
        brightest = max(brightest, light);
    }
    return brightest <= PARTING_CONTRAST.x * darkest;
}

// A parted corner has the light around each lookout under a key of its own.
uint lookout_key(uint slot, uint lookout) {
    return max(hash_cell(frame.ambient.keys.at[slot], floatBitsToUint(frame.ambient.sides.at[slot].lookouts[lookout])), WHOLE_VIEW + 1u);
}
