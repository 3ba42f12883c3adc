// Stripes of two colours in object space. params: the first colour, the second, and the step across one stripe.
void material(MaterialHit hit, inout Surface surface) {
    vec3 across = hit.params[2].xyz;
    // A face that lies between two stripes takes the inner one, instead of flickering.
    vec3 position = hit.object_position - 1e-3 * length(across) * hit.object_normal;
    int stripe = int(floor(dot(position, across) / dot(across, across)));
    surface.base_color *= (stripe & 1) == 0 ? hit.params[0].rgb : hit.params[1].rgb;
}
