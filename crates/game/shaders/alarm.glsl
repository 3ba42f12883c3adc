// Drains the colour and reddens the edges as the alarm, params[0].x, rises.
vec3 effect(EffectPixel at) {
    float alarm = at.params[0].x, edge = smoothstep(0.25, 0.75, distance(at.uv, vec2(0.5)));
    vec3 drained = mix(at.color, vec3(dot(at.color, vec3(0.3, 0.6, 0.1))), 0.6 * alarm);
    return mix(drained, vec3(0.5, 0.0, 0.0), alarm * edge * (0.7 + 0.2 * sin(9.0 * at.time)));
}
