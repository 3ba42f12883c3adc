// Cubes of two colours in object space. params: the first colour, the second, and a cube's size.
void material(MaterialHit hit, inout Surface surface) {
    // A face that lies between two cubes takes the inner one, instead of flickering.
    ivec3 cube = ivec3(floor(hit.object_position / hit.params[2].xyz - 1e-3 * hit.object_normal));
    surface.base_color *= ((cube.x + cube.y + cube.z) & 1) == 0 ? hit.params[0].rgb : hit.params[1].rgb;
}
