// Finds the particles along a ray. They have a BVH of their own, which is walked the same way on every tracer.
//
// A sprite faces each ray, and is as deep as it is wide. So it fades softly into the surfaces that cut it.
#include "air/fog_volumes.glsl"
#include "air/haze.glsl"
#include "lib/packing.glsl"
#include "lib/warps.glsl"
#include "material/textures.glsl"

// Bounds the work for one ray. Particles beyond these are left out.
const uint MAX_SPRITE_STEPS = 4096u;
const float MAX_SPRITE_ALPHA = 0.999;

struct SpriteWalk {
    uint node;  // NONE at the end
    uint sprite;
    uint leaf_end;
    uint steps;
};

SpriteWalk start_sprite_walk() {
    return SpriteWalk(frame.effects.particles.sprite_count > 0u ? 0u : NONE, 0u, 0u, 0u);
}

uint node_after(uint node) {
    while (node != 0u && (node & 3u) == 0u) node = node - 1u >> 2;
    return node == 0u ? NONE : node + 1u;
}

struct SpriteHit {
    uint sprite;
    vec2 span;    // of the ray that lies inside it
    vec3 color;   // its albedo, or the radiance that it adds
    float depth;  // optical; 0 if it glows
};

// The colour and the alpha at `place`, which runs from -1 to 1. A ray covers `blur` of that.
vec4 sprite_texel(Sprite sprite, vec2 place, float blur) {
    uint material = frame.effects.particles.emitters.at[sprite.emitter].material;
    uint slot = HAS_TEXTURES && material != NONE ? frame.materials.at[material].alpha_slot : NONE;
    vec2 turn_and_age = unpackUnorm2x16(sprite.turn_and_age), turn = -on_circle(turn_and_age.x);
    place = mat2(turn, -turn.y, turn.x) * place;
    if (slot == NONE) {
        float alpha = square(saturate(1.0 - dot(place, place)));
        if ((sprite.flags & SPRITE_GLOWS) != 0u || alpha == 0.0) return vec4(1.0, 1.0, 1.0, alpha);
        // Smoke billows, and keeps the mean of the plain disc.
        return vec4(1.0, 1.0, 1.0, alpha * (0.3 + 1.4 * value_noise(2.0 * place + turn_and_age.y, sprite.flags >> SPRITE_PATTERN_SHIFT)));
    }
    if (max(abs(place.x), abs(place.y)) > 1.0) return vec4(0.0);
    uvec2 pages = frame.effects.particles.emitters.at[sprite.emitter].flipbook;
    uint page = min(uint(turn_and_age.y * float(pages.x * pages.y)), pages.x * pages.y - 1u);
    vec4 bounds = (vec2(page % pages.x, page / pages.x).xyxy + vec4(0.0, 0.0, 1.0, 1.0)) / vec2(pages).xyxy;
    vec2 uv = mix(bounds.xy, bounds.zw, 0.5 + vec2(0.5, -0.5) * place);
    return sample_within(slot, uv, bounds, 0.25 * square(blur) / float(pages.x * pages.y));
}

bool hit_sprite(uint index, Ray ray, uint wanted_flags, out SpriteHit hit) {
    Sprite sprite = frame.effects.particles.sprites.at[index];
    float t = dot(sprite.center - ray.origin, ray.direction);
    vec3 aside = ray.origin - sprite.center + t * ray.direction;
    if (dot(aside, aside) >= square(sprite.reach) || (sprite.flags & wanted_flags) == 0u) return false;

    // Its top points along its length as this ray sees that, or else the camera's way.
    float lean = dot(sprite.half_length, ray.direction);
    vec3 along = sprite.half_length - lean * ray.direction;
    float extra = length(along);
    bool is_stretched = extra > 1e-3 * sprite.radius;
    vec3 up = is_stretched ? along / extra : frame.camera.up - dot(frame.camera.up, ray.direction) * ray.direction;
    if (!is_stretched) up = normalize_or(up, basis_around(ray.direction)[0]);
    vec2 place = vec2(dot(aside, cross(ray.direction, up)), dot(aside, up)) / vec2(sprite.radius, sprite.radius + extra);
    t += lean * clamp(place.y, -1.0, 1.0) * extra / (sprite.radius + extra);

    float half_depth = sprite.radius * sqrt(max(1.0 - dot(place, place), 0.1));
    vec2 span = clamp(vec2(-half_depth, half_depth), ray.t_min - t, ray.t_max - t);
    if (span.y <= span.x) return false;
    float pixel = frame.camera.pixel_size * (frame.camera.is_orthographic != 0u ? 1.0 : distance(sprite.center, frame.camera.position));
    vec4 texel = vec4(sprite.color, sprite.alpha) * sprite_texel(sprite, place, pixel / sprite.radius);
    float inside = (span.y - span.x) / (2.0 * half_depth);
    hit = SpriteHit(index, t + span, texel.rgb, -inside * log(1.0 - min(texel.a, MAX_SPRITE_ALPHA)));
    if ((sprite.flags & SPRITE_GLOWS) != 0u) hit = SpriteHit(index, t + span, texel.rgb * (texel.a * inside), 0.0);
    return (sprite.flags & SPRITE_GLOWS) != 0u ? texel.a > 0.0 : hit.depth > 0.0;
}

// Finds the next sprite that has any of `wanted_flags`, in no order.
bool next_sprite(inout SpriteWalk walk, Ray ray, uint wanted_flags, out SpriteHit hit) {
    vec3 inverse_direction = inverse_of(ray.direction);
    for (; walk.steps < MAX_SPRITE_STEPS; walk.steps++) {
        if (walk.sprite < walk.leaf_end) {
            if (hit_sprite(walk.sprite++, ray, wanted_flags, hit)) return true;
            continue;
        }
        if (walk.node == NONE) break;
        SpriteNode node = frame.effects.particles.nodes.at[walk.node];
        vec2 inside = clip_to_box(vec2(ray.t_min, ray.t_max), node.low - ray.origin, node.high - ray.origin, inverse_direction);
        bool is_met = inside.x <= inside.y && (node.flags & wanted_flags) != 0u;
        bool is_leaf = walk.node >= frame.effects.particles.first_leaf;
        if (is_met && is_leaf) {
            walk.sprite = 4u * (walk.node - frame.effects.particles.first_leaf);
            walk.leaf_end = walk.sprite + 4u;
        }
        walk.node = is_met && !is_leaf ? 4u * walk.node + 1u : node_after(walk.node);
    }
    return false;
}

float smoke_transmittance(Ray ray) {
    const float OPAQUE_DEPTH = 12.0;
    float depth = 0.0;
    SpriteHit hit;
    for (SpriteWalk walk = start_sprite_walk(); depth < OPAQUE_DEPTH && next_sprite(walk, ray, SPRITE_CASTS_SHADOWS, hit);) depth += hit.depth;
    return depth < OPAQUE_DEPTH ? exp(-depth) : 0.0;
}

// Lets each sprite scatter the ray before `event` does.
void sample_smoke(Ray ray, uint wanted_flags, uint seed, inout AirEvent event) {
    ray.t_max = min(ray.t_max, event.t);
    SpriteHit hit;
    for (SpriteWalk walk = start_sprite_walk(); next_sprite(walk, ray, wanted_flags, hit);) {
        float depth = -log(1.0 - to_unit_interval(hash(seed, hit.sprite)));
        if (depth >= hit.depth) continue;
        ray.t_max = mix(hit.span.x, hit.span.y, depth / hit.depth);
        event = AirEvent(ray.t_max, hit.color, 0.0);
    }
}

vec3 glow_along(Ray ray, bool is_hazy) {
    vec3 radiance = vec3(0.0);
    SpriteHit hit;
    for (SpriteWalk walk = start_sprite_walk(); next_sprite(walk, ray, SPRITE_GLOWS, hit);) {
        vec3 unused = vec3(0.0);
        if (is_hazy) cross_haze(ray, 0.0, hit.span.x, hit.color, unused);
        radiance += hit.color;
    }
    return radiance;
}

// All the sprites on a ray, as one layer.
struct SpriteLayer {
    vec3 radiance;
    float depth;  // optical
    float t;
    vec3 glow;  // the part of the radiance that is emitted
};

// Needs no order. The smoke's colour is fitted as a line over distance, and read where the smoke shows most.
SpriteLayer composite_sprites(Ray ray) {
    // Distances count from the first hit, which keeps their squares precise.
    float origin = -1.0;
    vec3 moments = vec3(0.0), color = vec3(0.0), color_moment = vec3(0.0), glow = vec3(0.0);
    float glow_moment = 0.0;
    SpriteHit hit;
    for (SpriteWalk walk = start_sprite_walk(); next_sprite(walk, ray, SPRITE_GLOWS | SPRITE_IS_LIT, hit);) {
        if (origin < 0.0) origin = hit.span.x;
        float t = 0.5 * (hit.span.x + hit.span.y) - origin;
        if (hit.depth == 0.0) {
            glow += hit.color;
            glow_moment += average(hit.color) * t;
            continue;
        }
        uint particle = frame.effects.particles.sprites.at[hit.sprite].particle;
        vec3 radiance = hit.depth * hit.color * unpack_light(frame.effects.particles.particles.at[particle].light).rgb;
        moments += hit.depth * vec3(1.0, t, square(t) + square(hit.span.y - hit.span.x) / 12.0);
        color += radiance;
        color_moment += radiance * t;
    }
    float glow_t = glow_moment / max(average(glow), 1e-30), depth = moments.x;
    if (depth < 1e-6) return SpriteLayer(glow, 0.0, origin + glow_t, glow);

    float mean = moments.y / depth, deviation = sqrt(max(moments.z / depth - square(mean), 1e-12));
    // The mean distance of what shows lies this many deviations nearer: 0.28 τ in thin smoke, and about 1 in thick.
    float nearer = 0.3 * depth / (1.0 + 0.27 * depth);
    color = max(color - (color_moment - color * mean) * (nearer / deviation), 0.0) / depth;
    glow *= exp(-depth * smoothstep(-2.0, 2.0, (glow_t - mean) / deviation));
    color *= 1.0 - exp(-depth);
    float t = mix(mean - nearer * deviation, glow_t, average(glow) / max(average(glow + color), 1e-30));
    return SpriteLayer(color + glow, depth, origin + t, glow);
}
