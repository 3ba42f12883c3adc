// params[0]: the height of the waves from trough to crest, the length of the longest, and the direction that they run in.
const int WAVES = 14;
// The vertices follow this many of the longest. All of them tilt the normal.
const int MOVING_WAVES = 3;

// The height in x, and the slope in yz, of the first `count` waves. Those that are shorter than `blur` fade.
vec3 swell(vec2 place, vec4 params, float looped_time, int count, float blur) {
    vec3 sum = vec3(0.0);
    float amplitude = 0.22 * params.x, wavenumber = 6.2832 / params.y, heading = atan(params.w, params.z + 1e-20);
    for (int wave = 0; wave < count; wave++) {
        // The shorter a wave, the further it strays from the wind.
        float angle = heading + sin(2.4 * float(wave)) * (0.7 + 0.12 * float(wave));
        vec2 direction = vec2(cos(angle), sin(angle));
        // In deep water, ω² = g k. Each wave bends the next, which hides that they are sines.
        float phase = wavenumber * (dot(direction, place) + 2.0 * sum.x) - _phase(sqrt(9.81 * wavenumber), looped_time)
            + 1.7 * float(wave * wave);
        float shown = amplitude * clamp(1.5 - blur * wavenumber, 0.0, 1.0);
        sum += shown * vec3(sin(phase), wavenumber * cos(phase) * direction);
        wavenumber *= 1.27;
        amplitude *= 0.74;
    }
    return sum;
}

void vertex(inout MaterialVertex at) {
    at.position.y += swell(at.position.xz, at.params[0], at.looped_time, MOVING_WAVES, 0.0).x;
    // With level vertex normals it counts as flat glass, which lets the sun through without noise.
    at.derives_normal = false;
}

void material(MaterialHit hit, inout Surface surface) {
    if (hit.object_normal.y < 0.5) return;
    float blur = frame.camera.pixel_size * (frame.camera.is_orthographic != 0u ? 1.0 : distance(hit.position, frame.camera.position));
    vec2 slope = swell(hit.object_position.xz, hit.params[0], hit.looped_time, WAVES, 4.0 * blur).yz;
    mat3 linear = mat3(hit.world_from_object);
    vec3 normal = cross(linear * vec3(0.0, slope.y, 1.0), linear * vec3(1.0, slope.x, 0.0));
    surface.normal = dot(normal, hit.normal) < 0.0 ? -normal : normal;
}
