// A transparent view leaves out the environment where it sees that straight ahead, and notes how much it left out.
#include "lib/features.glsl"
#include "lib/math.glsl"

// Of this thread's sample. Only a kernel that defines SEES_THROUGH has one.
float transparency = 0.0;
vec3 sight_direction = vec3(0.0);

// For a ray that has left the scene by way of mirrors and glass alone. Returns the part of its `weight` that still
// shows the environment: all if it was bent, and otherwise the tint that one alpha cannot hold.
vec3 see_through(vec3 direction, vec3 weight) {
#if defined(SEES_THROUGH)
    if (IS_TRANSPARENT && dot(direction, sight_direction) > 0.9999) {
        transparency += min_component(weight);
        return weight - min_component(weight);
    }
#endif
    return weight;
}
