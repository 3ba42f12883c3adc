// Walks the BVHs of the particles, without a stack, and in the same way on every tracer.
#include "air/sprite.glsl"
#include "lib/boxes.glsl"
#include "lib/camera.glsl"

// A walk is exact for this many steps. From there on it takes one sprite in 4, then one in 16 and so on, each in place
// of the others. That bounds the work, and keeps the expected sums.
const uint EXACT_SPRITE_STEPS = 4096u;
const uint STEPS_A_THINNING = 512u;
const uint MAX_THINNINGS = 10u;

struct SpriteWalk {
    uint bvh;
    uint node;
    uint first;  // the node's first sprite, among those of its BVH
    uint span;   // the sprites that the node has room for
    uint steps;
};

// The sprites of a node that a walk tests.
struct SpriteRun {
    uint next;
    uint end;
    uint stride;
    uint puff;  // the node, if it is taken as one puff, or NONE
};

const SpriteRun NO_RUN = SpriteRun(0u, 0u, 1u, NONE);

#define walked_bvh frame.effects.particles.bvhs[walk.bvh]

SpriteWalk start_sprite_walk(uint bvh) {
    return SpriteWalk(bvh, 0u, 0u, frame.effects.particles.bvhs[bvh].capacity, 0u);
}

void skip_node(inout SpriteWalk walk) {
    walk.first += walk.span;
    for (; walk.node != 0u && (walk.node & 3u) == 0u; walk.span *= 4u) walk.node = walk.node - 1u >> 2;
    walk.node++;
}

// Finds the next run of up to `run_length` sprites within `cone` of the ray, which gives a radius. A node with any
// of `puff_flags` is taken as one puff.
bool next_run(inout SpriteWalk walk, Ray ray, RayCone cone, uint wanted_flags, uint run_length, uint puff_flags, out SpriteRun run) {
    vec3 inverse_direction = inverse_of(ray.direction);
    run = NO_RUN;
    while (walk.first < walked_bvh.sprite_count) {
        SpriteNode node = walked_bvh.nodes.at[walk.node];
        vec3 low = node.low - ray.origin, high = node.high - ray.origin;
        float margin = cone.spread > 0.0 ? cone.width + cone.spread * length(max(abs(low), abs(high))) : cone.width;
        vec2 inside = clip_to_box(vec2(ray.t_min, ray.t_max), low - margin, high + margin, inverse_direction);
        uint thinnings = ++walk.steps > EXACT_SPRITE_STEPS ? min(1u + (walk.steps - EXACT_SPRITE_STEPS) / STEPS_A_THINNING, MAX_THINNINGS) : 0u;
        bool is_met = inside.x <= inside.y && (node.flags & wanted_flags) != 0u;
        bool is_puff = (node.flags & puff_flags) != 0u;
        if (is_met && !is_puff && walk.span > run_length << 2u * thinnings) {
            walk = SpriteWalk(walk.bvh, 4u * walk.node + 1u, walk.first, walk.span / 4u, walk.steps);
            continue;
        }
        if (!is_met) {
            skip_node(walk);
            continue;
        }
        uint stride = max(walk.span / run_length, 1u), end = min(walk.first + walk.span, walked_bvh.sprite_count);
        run = SpriteRun(walked_bvh.first_sprite + walk.first, walked_bvh.first_sprite + end, stride, is_puff ? walk.node : NONE);
        uvec3 bits = floatBitsToUint(ray.origin) ^ floatBitsToUint(ray.direction);
        if (stride > 1u) run.next += hash(hash(bits.x, bits.y), bits.z + run.next) & stride - 1u;
        skip_node(walk);
        return true;
    }
    return false;
}

// The sprites along one ray.
struct SpriteSearch {
    SpriteWalk walk;
    SpriteRun run;
};

SpriteSearch start_sprite_search(uint bvh) {
    return SpriteSearch(start_sprite_walk(bvh), NO_RUN);
}

// Finds the next sprite or puff that has any of `wanted_flags`, in no order.
bool next_sprite(inout SpriteSearch search, Ray ray, uint wanted_flags, uint puff_flags, out SpriteHit hit) {
    while (search.run.next < search.run.end || next_run(search.walk, ray, RayCone(0.0, 0.0), wanted_flags, 4u, puff_flags, search.run)) {
        uint index = search.run.next;
        search.run.next += search.run.stride;
        if (puff_flags != 0u && search.run.puff != NONE) {
            search.run.end = 0u;
            if (hit_puff(frame.effects.particles.puffs.at[search.run.puff], index, ray, hit)) return true;
        } else if (index < search.run.end) {
            search.walk.steps++;
            Sprite sprite = frame.effects.particles.sprites.at[index];
            if ((sprite.flags & wanted_flags) != 0u && hit_sprite(sprite, index, float(search.run.stride), ray, hit)) return true;
        }
    }
    return false;
}
