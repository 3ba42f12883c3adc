#version 460
// Fits one level of the sprites' BVH, from the leaves up.
#include "lib/extensions.glsl"
#include "particles/pass.glsl"

SpriteNode box_of_sprite(uint index) {
    if (index >= particle_scene.sprite_count) return SpriteNode(vec3(0.0), 0u, vec3(0.0), 0u);
    Sprite sprite = particle_scene.sprites.at[index];
    // A streak is far thinner than its bounding sphere.
    vec3 reach = min(vec3(sprite.reach), (abs(sprite.half_length) + sprite.radius) * sqrt(2.0));
    return SpriteNode(sprite.center - reach, sprite.flags & (1u << SPRITE_PATTERN_SHIFT) - 1u, sprite.center + reach, 0u);
}

void main() {
    uint index = gl_GlobalInvocationID.x, node = job.step + index;
    if (index >= job.count) return;
    SpriteNode sum = SpriteNode(vec3(1e15), 0u, vec3(-1e15), 0u);
    [[unroll]] for (uint child = 0u; child < 4u; child++) {
        SpriteNode box;
        if (job.step == particle_scene.first_leaf) box = box_of_sprite(4u * index + child);
        else box = particle_scene.nodes.at[4u * node + 1u + child];
        if (box.flags != 0u) sum = SpriteNode(min(sum.low, box.low), sum.flags | box.flags, max(sum.high, box.high), 0u);
    }
    particle_scene.nodes.at[node] = sum;
}
