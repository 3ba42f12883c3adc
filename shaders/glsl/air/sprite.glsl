// What a ray sees of one particle. A sprite faces each ray, and is as deep as it is wide. So it fades softly into the
// surfaces that cut it.
#include "lib/noise.glsl"
#include "lib/packing.glsl"
#include "lib/warps.glsl"
#include "material/textures.glsl"
#include "trace/ray.glsl"

const float MAX_SPRITE_ALPHA = 0.999;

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

// The sprite at `index` stands for `count` like it.
bool hit_sprite(Sprite sprite, uint index, float count, Ray ray, out SpriteHit hit) {
    float t = dot(sprite.center - ray.origin, ray.direction);
    vec3 aside = ray.origin - sprite.center + t * ray.direction;
    if (dot(aside, aside) >= square(sprite.reach)) return false;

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
    float inside = count * (span.y - span.x) / (2.0 * half_depth);
    hit = SpriteHit(index, t + span, texel.rgb, -inside * log(1.0 - min(texel.a, MAX_SPRITE_ALPHA)));
    if ((sprite.flags & SPRITE_GLOWS) != 0u) hit = SpriteHit(index, t + span, texel.rgb * (texel.a * inside), 0.0);
    return (sprite.flags & SPRITE_GLOWS) != 0u ? texel.a > 0.0 : hit.depth > 0.0;
}

// The line integral of a Gaussian, spread evenly over a span with the same variance.
bool hit_puff(Puff puff, uint index, Ray ray, out SpriteHit hit) {
    vec3 per_deviation = inversesqrt(puff.variance);
    vec3 origin = (ray.origin - puff.center) * per_deviation, direction = ray.direction * per_deviation;
    float deviation = inversesqrt(dot(direction, direction)), t = -dot(origin, direction) * square(deviation);
    vec3 aside = origin + t * direction;
    float peak = puff.cross_section * (per_deviation.x * per_deviation.y) * (per_deviation.z * deviation) / (2.0 * PI);
    float half_depth = sqrt(3.0) * deviation;
    vec2 span = clamp(vec2(-half_depth, half_depth), ray.t_min - t, ray.t_max - t);
    hit = SpriteHit(index, t + span, puff.albedo, peak * exp(-0.5 * dot(aside, aside)) * (span.y - span.x) / (2.0 * half_depth));
    return hit.depth > 0.0;
}
