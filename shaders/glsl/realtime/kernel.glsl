// What the two kernels of `realtime` share.
#include "lib/launch.glsl"
#include "path/integrator.glsl"
#include "realtime/signals.glsl"

#define job RealtimeJobs(launch.job).at[0]

vec3 finite_or_black(vec3 radiance) {
    if (is_finite(radiance)) return clamp(radiance, 0.0, 1e12);
    atomicAdd(frame.rejected_samples.at[0], 1u);
    return vec3(0.0);
}

// The fraction of the distance behind a mirror at which its virtual image lies. By the mirror equation, a curved one
// brings that closer. Concave ones count as convex.
float magnification(float curvature, float distance) {
    return 1.0 / (1.0 + 2.0 * curvature * distance);
}
