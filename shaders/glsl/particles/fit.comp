#version 460
// Fits one level of both BVHs of the sprites, from the leaves up. A row of threads has one BVH.
#include "lib/extensions.glsl"
#include "particles/pass.glsl"

#define bvh particle_scene.bvhs[gl_GlobalInvocationID.y]

// Sprites that overlap are merged: four of them if their centres' variance is at most this part of their own. The more
// there are, the better a Gaussian fits, and the further apart they may be.
const float MAX_MERGED_VARIANCE = 0.5;
// So are specks, whose own shadows are lost among those of so many, into about this many puffs for an emitter.
const uint PUFFS_OF_SPECKS = 64u;
const uint MIN_MERGED_SPECKS = 16u;
// For bounce light, any smoke is merged into about this many.
const uint COARSE_PUFFS = 4u;
// A puff's box reaches this many deviations from its centre.
const float PUFF_REACH = 2.6;

const Puff NO_PUFF = Puff(vec3(0.0), 0.0, vec3(0.0), 0.0, vec3(0.0), 0u);

SpriteNode box_of(Sprite sprite) {
    // A streak is far thinner than its bounding sphere.
    float scale = sprite.reach / max(sprite.radius + length(sprite.half_length), 1e-30);
    vec3 reach = scale * (abs(sprite.half_length) + sprite.radius);
    return SpriteNode(sprite.center - reach, sprite.flags & (1u << SPRITE_PATTERN_SHIFT) - 1u, sprite.center + reach, 1u);
}

Puff puff_of(Sprite sprite) {
    float mean = particle_scene.emitters.at[sprite.emitter].mean_alpha, typical = particle_scene.emitters.at[sprite.emitter].typical_alpha;
    float alpha = min(typical * sprite.alpha, 0.999), depth = alpha > 0.01 ? -log(1.0 - alpha) : alpha;
    float covered = mean / typical, variance = max(covered * square(sprite.radius) / PI, 1e-12);
    vec3 variances = variance + sprite.half_length * sprite.half_length / 3.0;
    return Puff(sprite.center, depth * covered * sprite_area(sprite), variances, variance, sprite.color, sprite.emitter);
}

Puff join(Puff first, Puff second) {
    float total = first.cross_section + second.cross_section, share = second.cross_section / max(total, 1e-37);
    vec3 apart = second.center - first.center;
    return Puff(first.center + share * apart, total, mix(first.variance, second.variance, share) + share * (1.0 - share) * apart * apart,
        mix(first.sprite_variance, second.sprite_variance, share), mix(first.albedo, second.albedo, share),
        first.emitter == second.emitter ? first.emitter : NONE);
}

// Whether a puff of `count` sprites is one of at least this many `puffs` of one emitter.
bool is_one_of(Puff puff, uint count, uint puffs) {
    return puff.emitter != NONE && count >= MIN_MERGED_SPECKS && count * puffs <= particle_scene.emitters.at[puff.emitter].particle_count;
}

bool is_merged(Puff puff, uint count) {
    if (puff.emitter == NONE) return false;
    if (is_one_of(puff, count, PUFFS_OF_SPECKS)) return true;
    return average(puff.variance) <= puff.sprite_variance * (1.0 + MAX_MERGED_VARIANCE * sqrt(0.25 * float(count)));
}

void main() {
    uint span = 4u << 2u * job.step, level_count = bvh.capacity / span, index = gl_GlobalInvocationID.x;
    if (index >= level_count || index * span >= bvh.sprite_count) return;
    uint node = (level_count - 1u) / 3u + index;
    bool is_smoke = gl_GlobalInvocationID.y == SMOKE_BVH;

    SpriteNode sum = SpriteNode(vec3(1e15), 0u, vec3(-1e15), 0u);
    Puff whole = NO_PUFF;
    for (uint child = 0u; child < 4u && index * span + child * span / 4u < bvh.sprite_count; child++) {
        // Both indices are valid on any level, since a compiler may read ahead of a branch.
        Sprite sprite = particle_scene.sprites.at[bvh.first_sprite + 4u * index + child];
        uint below = job.step == 0u ? 0u : 4u * node + 1u + child;
        SpriteNode box = job.step == 0u ? box_of(sprite) : bvh.nodes.at[below];
        if (box.flags == 0u) continue;
        if (is_smoke) {
            Puff puff = job.step == 0u ? puff_of(sprite) : particle_scene.puffs.at[below];
            whole = sum.count == 0u ? puff : join(whole, puff);
        }
        sum = SpriteNode(min(sum.low, box.low), sum.flags | box.flags & ~(NODE_IS_PUFF | NODE_IS_COARSE_PUFF), max(sum.high, box.high), sum.count + box.count);
    }

    if (is_smoke && sum.count > 0u) {
        particle_scene.puffs.at[node] = whole;
        if (is_one_of(whole, sum.count, COARSE_PUFFS)) sum.flags |= NODE_IS_COARSE_PUFF;
        vec3 reach = PUFF_REACH * sqrt(whole.variance);
        if (sum.count >= 4u && is_merged(whole, sum.count)) {
            sum = SpriteNode(min(sum.low, whole.center - reach), sum.flags | NODE_IS_PUFF, max(sum.high, whole.center + reach), sum.count);
        }
    }
    bvh.nodes.at[node] = sum;
}
