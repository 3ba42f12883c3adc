// params[0]: how far the top sways, and in w its height. params[1]: the gusts a second, and their phase in turns.
void vertex(inout MaterialVertex at) {
    vec3 sway = at.params[0].xyz, origin = at.world_from_object[3];
    float height = at.params[0].w, rise = clamp(at.position.y / height, 0.0, 1.0);
    float turns = at.params[1].y - 0.05 * dot(origin, sway) / max(length(sway), 1e-9);
    // The gusts, a faster swing, and trembling.
    vec3 angles = vec3(6.2832, 14.9, 31.0);
    for (int index = 0; index < 3; index++) angles[index] = angles[index] * turns + _phase(angles[index] * at.params[1].x, at.looped_time);
    float gust = 0.45 + 0.3 * sin(angles.x) + 0.1 * sin(angles.y + 1.0);
    // Each leaf or blade trembles on its own.
    vec3 tremble = sin(angles.z + vec3(7.0, 9.0, 8.0) * dot(at.position, vec3(3.1, 1.7, 2.3)) / sqrt(height));
    // An entity that moves alone may be turned, and the wind is not.
    vec3 along = normalize(sway * mat3(at.world_from_object) + 1e-20) * length(sway);
    vec3 bend = (gust * along + 0.08 * length(sway) * tremble) * rise * rise;
    // A stem keeps its length, so it sinks as it bends.
    bend.y -= 0.5 * dot(bend.xz, bend.xz) / max(at.position.y, 0.1 * height);
    at.position += bend;
}
