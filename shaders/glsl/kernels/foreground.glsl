// A camera's foreground layers show in front of whatever they reach into, as a held weapon must.
#include "trace/ordered.glsl"

// Only this near to the camera, in metres.
const float FOREGROUND_REACH = 2.0;

struct Foreground {
    Hit hit;        // MISS unless something hides it
    float blocker;  // how far away that is
};

const Foreground NO_FOREGROUND = Foreground(MISS, 0.0);

// If the foreground is hidden on this camera ray, moves the ray's start up to it.
Foreground skip_to_foreground(inout Ray ray) {
    Foreground found = NO_FOREGROUND;
    Ray near = Ray(ray.origin, ray.t_min, ray.direction, min(ray.t_max, FOREGROUND_REACH));
    [[dont_unroll]] for (uint step = 0u; HAS_FOREGROUND && step < 2u; step++) {
        Hit hit = trace_closest(near, ray_options(RAY_CAMERA | RAY_SKIPS_LAYERS | (step == 0u ? 0u : RAY_FINDS_FOREGROUND | RAY_SKIPS_BACK_FACES), 0u));
        if (hit.instance == NONE || (step == 0u && (layers_of(hit.instance) & frame.camera.foreground) != 0u)) return NO_FOREGROUND;
        if (step == 0u) found.blocker = hit.t;
        else found.hit = hit;
    }
    if (found.hit.instance != NONE) ray.t_min = max(ray.t_min, 0.9995 * found.hit.t);
    return found;
}

// The rays that leave such a point start before the blocker, so it is not dark inside a wall.
void bring_forward(inout SurfacePoint point, float blocker, Hit hit, vec3 direction) {
    if (HAS_FOREGROUND && blocker > 0.0 && hit.t <= FOREGROUND_REACH) point.shift = (0.9 * blocker - hit.t) * direction;
}
