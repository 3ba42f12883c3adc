// params[0]: the colour that the corners fade to, and in w how far they do.
vec3 effect(EffectPixel at) {
    vec2 offset = at.uv - 0.5;
    return mix(at.color, at.params[0].rgb, at.params[0].w * smoothstep(0.05, 0.5, dot(offset, offset)));
}
