#include "lib/bindless.glsl"
#include "lib/math.glsl"

// The colour of unlit surfaces, which the film stores separately from the radiance. `image` is NONE if there are none.
vec3 unlit_at(uint image, ivec2 pixel) {
    return image != NONE ? imageLoad(float_images[image], pixel).rgb : vec3(0.0);
}
