// One colour. params: the colour.
void material(MaterialHit hit, inout Surface surface) {
    surface.base_color *= hit.params[0].rgb;
}
