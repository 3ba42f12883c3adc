// The density of lit fog. A volume has an even density, which is integrated exactly, and noise and faded edges only
// thin that. So the even density is the majorant for delta and ratio tracking (Novák et al. 2018).
#include "lib/boxes.glsl"
#include "lib/noise.glsl"
#include "trace/ray.glsl"

// Bounds the work for one ray in one volume.
const uint MAX_TRACKING_STEPS = 512u;
const uint QUADRATURE_STEPS = 3u;
const float MEAN_NOISE = 0.5;

// A ray's way through one volume.
struct FogSpan {
    uint volume;
    float start;
    float end;
    float density;   // the even one, at the start
    float thinning;  // its rate of decay, per metre along the ray
};

// Bounce light has the noise's mean in the even density instead.
float noise_strength(uint volume) {
    return IS_INDIRECT ? 0.0 : frame.effects.fog_volumes.at[volume].noise_strength;
}

// `margin` widens the volume by about that many metres.
vec2 clip_to_volume(FogVolume volume, Ray ray, float margin) {
    vec3 rows[3] = volume.space.rows, scale = vec3(1.0);
    if (margin > 0.0) scale /= 1.0 + margin * vec3(length(rows[0]), length(rows[1]), length(rows[2]));
    vec3 origin = scale * position_in(volume.space, ray.origin), direction = scale * direction_in(volume.space, ray.direction);
    vec2 span = vec2(ray.t_min, ray.t_max);
    if (volume.is_sphere == 0u) return clip_to_box(span, -1.0 - origin, 1.0 - origin, inverse_of(direction));
    float speed_squared = dot(direction, direction), nearest = -dot(origin, direction) / speed_squared;
    vec3 aside = origin + nearest * direction;
    float half_chord = sqrt(max(1.0 - dot(aside, aside), 0.0) / speed_squared);
    return vec2(max(span.x, nearest - half_chord), min(span.y, nearest + half_chord));
}

FogSpan fog_span(uint index, Ray ray, float margin) {
    FogVolume volume = frame.effects.fog_volumes.at[index];
    vec2 inside = clip_to_volume(volume, ray, margin);
    float height = ray.origin.y + inside.x * ray.direction.y - volume.base;
    float density = volume.density * exp(-clamp(volume.thinning * height, 0.0, 40.0));
    if (IS_INDIRECT) density *= 1.0 - MEAN_NOISE * volume.noise_strength;
    return FogSpan(index, inside.x, inside.y, density, volume.thinning * ray.direction.y);
}

// Finds the next volume on the ray, in no order. `node` starts at 0.
bool next_fog_span(inout uint node, Ray ray, out FogSpan span) {
    while (true) {
        uint index = next_item_along(frame.effects.fog_bvh, node, ray.origin, ray.direction, vec2(ray.t_min, ray.t_max));
        if (index == NONE) return false;
        span = fog_span(index, ray, 0.0);
        if (span.end > span.start) return true;
    }
}

// The optical depth at the even density.
float even_depth(FogSpan span) {
    float extent = span.end - span.start, decay = max(span.thinning * extent, -40.0);
    return span.density * extent * (abs(decay) > 0.01 ? (1.0 - exp(-decay)) / decay : 1.0 - 0.5 * decay);
}

// The distance at which that has reached `depth`.
float distance_at_depth(FogSpan span, float depth) {
    float extent = depth / span.density, decay = span.thinning * extent;
    float stretch = abs(decay) > 0.01 ? -log(max(1.0 - decay, 1e-30)) / decay : 1.0 + 0.5 * decay;
    return min(span.start + extent * stretch, span.end);
}

bool is_even(FogSpan span) {
    return noise_strength(span.volume) + frame.effects.fog_volumes.at[span.volume].edge_fade == 0.0;
}

// The fraction of the even density that is left at a point. Noise that is finer than `blur` metres fades to its mean.
float fog_fraction(uint index, vec3 position, float blur) {
    FogVolume volume = frame.effects.fog_volumes.at[index];
    float fraction = 1.0;
    if (volume.edge_fade > 0.0) {
        vec3 local = abs(position_in(volume.space, position));
        if (volume.is_sphere != 0u) local = vec3(length(local), 0.0, 0.0);
        vec3 fades = smoothstep(0.0, volume.edge_fade, 1.0 - local);
        fraction = fades.x * fades.y * fades.z;
    }
    float sharpness = saturate(2.0 - blur * volume.noise_frequency), noise = MEAN_NOISE;
    if (noise_strength(index) > 0.0 && sharpness > 0.0) {
        vec3 place = (position - volume.noise_velocity * frame.time.seconds) * volume.noise_frequency;
        noise = mix(MEAN_NOISE, smoothstep(0.25, 0.75, mix(value_noise(place), value_noise(2.7 * place.yzx + 0.4), 0.3)), sharpness);
    }
    return fraction * (1.0 - noise_strength(index) * noise);
}

// The mean of that over a span, from `steps` points.
float mean_fog_fraction(FogSpan span, Ray ray, uint steps) {
    if (is_even(span)) return 1.0;
    float depth = even_depth(span), sum = 0.0;
    [[dont_unroll]] for (uint step = 0u; step < steps; step++) {
        float t = distance_at_depth(span, depth * (float(step) + 0.5) / float(steps));
        sum += fog_fraction(span.volume, ray.origin + t * ray.direction, (span.end - span.start) / float(steps));
    }
    return sum / float(steps);
}

float next_fraction(inout uint seed) {
    seed = hash(seed + 0x9e3779b9u);
    return to_unit_interval(seed);
}

// With `is_random` it is unbiased, and otherwise free of noise.
float fog_transmittance(Ray ray, bool is_random, uint seed) {
    float passed = 1.0;
    FogSpan span;
    for (uint node = 0u; next_fog_span(node, ray, span);) {
        float total = even_depth(span), depth = 0.0;
        if (!is_random || is_even(span)) {
            passed *= exp(-total * mean_fog_fraction(span, ray, QUADRATURE_STEPS));
            continue;
        }
        for (uint step = 0u; step < MAX_TRACKING_STEPS && passed > 1e-6; step++) {
            depth -= log(1.0 - next_fraction(seed));
            if (depth >= total) break;
            passed *= 1.0 - fog_fraction(span.volume, ray.origin + distance_at_depth(span, depth) * ray.direction, 0.0);
        }
    }
    return passed;
}

// Where a ray is scattered by fog or smoke.
struct AirEvent {
    float t;  // FAR_AWAY if it is not
    vec3 albedo;
    float anisotropy;
    float density;  // about that of the air there
};

const AirEvent NO_AIR_EVENT = AirEvent(FAR_AWAY, vec3(0.0), 0.0, 0.0);

// Each volume draws a distance of its own, and the nearest wins, which is exact where they overlap (Kutz et al. 2017).
// `u` is for the first distance, and may be stratified.
AirEvent sample_fog(Ray ray, float u, uint seed) {
    AirEvent event = NO_AIR_EVENT;
    FogSpan span;
    for (uint node = 0u; next_fog_span(node, ray, span);) {
        float total = even_depth(span), depth = 0.0;
        for (uint step = 0u; step < MAX_TRACKING_STEPS; step++) {
            depth -= log(1.0 - u);
            u = next_fraction(seed);
            if (depth >= total) break;
            float t = distance_at_depth(span, depth);
            if (!is_even(span) && next_fraction(seed) >= fog_fraction(span.volume, ray.origin + t * ray.direction, 0.0)) continue;
            event = AirEvent(t, frame.effects.fog_volumes.at[span.volume].albedo, frame.effects.fog_volumes.at[span.volume].anisotropy, span.density);
            ray.t_max = t;
            break;
        }
    }
    return event;
}

// The fog along a short ray. The albedo and the anisotropy are sums, weighted by optical depth.
struct FogMix {
    float depth;
    float even_depth;
    vec3 albedo;
    float anisotropy;
};

void add_to_mix(inout FogMix fog, FogSpan span, float depth) {
    fog.depth += depth;
    fog.albedo += depth * frame.effects.fog_volumes.at[span.volume].albedo;
    fog.anisotropy += depth * frame.effects.fog_volumes.at[span.volume].anisotropy;
}

FogMix fog_mix(Ray ray) {
    FogMix fog = FogMix(0.0, 0.0, vec3(0.0), 0.0);
    FogSpan span;
    for (uint node = 0u; next_fog_span(node, ray, span);) {
        fog.even_depth += even_depth(span);
        add_to_mix(fog, span, even_depth(span) * mean_fog_fraction(span, ray, 1u));
    }
    return fog;
}

// For a ray that stands for a beam of this `width`. It finds a trace of the volumes that only the beam touches.
FogMix fog_mix_near(Ray ray, float width) {
    const float TRACE = 1e-3;
    FogMix fog = fog_mix(ray);
    vec3 inverse_direction = inverse_of(ray.direction);
    for (uint node = 0u; fog.depth == 0.0 && node < frame.effects.fog_bvh.node_count;) {
        BoxNode box = frame.effects.fog_bvh.nodes.at[node];
        vec2 inside = clip_to_box(vec2(ray.t_min, ray.t_max), box.low - width - ray.origin, box.high + width - ray.origin, inverse_direction);
        node = inside.x <= inside.y ? node + 1u : box.next;
        if (inside.x > inside.y || box.item == NONE) continue;
        FogSpan span = fog_span(box.item, ray, width);
        if (span.end > span.start) add_to_mix(fog, span, TRACE * min(even_depth(span), 1.0));
    }
    return fog;
}
