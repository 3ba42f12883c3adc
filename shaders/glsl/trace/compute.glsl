// The `compute` tracer: a tree of instances over trees of triangles, walked with one stack.
#include "trace/sphere_candidate.glsl"
#include "trace/triangle.glsl"
#include "trace/wide_node.glsl"

// A ray with many triangles to test spreads them over steps, so that its neighbours go on visiting nodes.
const int TRIANGLES_PER_STEP = 2;
const uvec2 ROOT = uvec2(0u, 0x80000000u);

Hit find_hit(Ray ray, inout Rules rules, bool any_will_do) {
    // A level leaves one group of nodes behind, and entering an instance one group of leaves.
    uvec2 stack[2 * MOST_TREE_LEVELS + 1];
    int top = 0;
    int instance_floor = -1;  // the stack's height on entering the instance, or -1 outside one
    uvec2 instance = uvec2(0u);
    Uvec4s tree = Uvec4s(frame.tlas);
    BoxRay boxes = box_ray(ray.origin, ray.direction);
    vec3 direction = ray.direction;
    Shear shear = Shear(vec3(0.0), vec3(0.0));
    Hit closest = MISS;
    closest.t = ray.t_max;
    bool trusts_opaque = !tests_every_candidate(rules);

    uvec2 nodes = ROOT, leaves = uvec2(0u);
    while (true) {
        if (leaves.y != 0u) {
            // Triangles are left over from the last step.
        } else if (nodes.y > LEAF_BITS) {
            uint node = take_node(nodes, boxes);
            if (nodes.y > LEAF_BITS) stack[top++] = nodes;
            visit_node(tree, node, boxes, vec2(ray.t_min, closest.t), nodes, leaves);
        } else {
            leaves = nodes;
            nodes.y = 0u;
        }

        if (instance_floor >= 0) {
            [[dont_unroll]] for (int tested = 0; tested < TRIANGLES_PER_STEP && leaves.y != 0u; tested++) {
                uint word = leaves.x + TRIANGLE_WORDS * findLSB(leaves.y);
                leaves.y &= leaves.y - 1u;
                uvec4 a = tree.at[word], b = tree.at[word + 1u], c = tree.at[word + 2u];
                Hit hit = Hit(0.0, instance.x, b.w, a.w, vec2(0.0));
                bool is_front;
                if (!hit_triangle(shear, direction, uintBitsToFloat(a.xyz) - boxes.origin,
                        uintBitsToFloat(b.xyz) - boxes.origin, uintBitsToFloat(c.xyz) - boxes.origin, hit.t,
                        hit.coordinates, is_front) || !(hit.t > ray.t_min && hit.t < closest.t)) continue;

                bool is_opaque = !HAS_CANDIDATES || (instance.y & SHAPE_ALL_OPAQUE) != 0u
                    || (c.w != 0u && (instance.y & SHAPE_NONE_OPAQUE) == 0u);
                if ((is_opaque && trusts_opaque) || accept_candidate(hit, is_front, ray.direction, rules)) {
                    closest = hit;
                    if (any_will_do) leaves.y = 0u;
                }
            }
        } else if (leaves.y != 0u) {
            uint word = leaves.x + INSTANCE_WORDS * findLSB(leaves.y);
            leaves.y &= leaves.y - 1u;
            if (nodes.y > LEAF_BITS) stack[top++] = nodes;
            nodes = leaves;

            uvec4 about = tree.at[word + 3u];
            if ((about.w & instance_mask(rules)) != 0u) {
                vec4 x = uintBitsToFloat(tree.at[word]), y = uintBitsToFloat(tree.at[word + 1u]),
                    z = uintBitsToFloat(tree.at[word + 2u]);
                mat3 rows = mat3(x.xyz, y.xyz, z.xyz);
                // Translating first keeps precision far from the origin.
                Ray local = Ray((ray.origin - vec3(x.w, y.w, z.w)) * rows, ray.t_min, ray.direction * rows, closest.t);
                if (HAS_SPHERES && (about.w & SHAPE_SPHERE) != 0u) {
                    bool is_opaque = (!HAS_CANDIDATES || (about.w & SHAPE_ALL_OPAQUE) != 0u) && trusts_opaque;
                    hit_sphere(local, about.z, is_opaque, ray.direction, rules, closest);
                } else {
                    if (leaves.y != 0u) stack[top++] = leaves;
                    instance_floor = top;
                    instance = about.zw;
                    tree = Uvec4s(about.xy);
                    direction = local.direction;
                    boxes = box_ray(local.origin, direction);
                    shear = shear_along(direction, boxes.inverse_direction);
                    nodes = ROOT;
                }
            }
            leaves.y = 0u;
            if (nodes.y != 0u && !(any_will_do && closest.instance != NONE)) continue;
        }
        if (any_will_do && closest.instance != NONE) break;

        if (nodes.y <= LEAF_BITS && leaves.y == 0u) {
            if (top == 0) break;
            if (top == instance_floor) {
                instance_floor = -1;
                tree = Uvec4s(frame.tlas);
                boxes = box_ray(ray.origin, ray.direction);
            }
            nodes = stack[--top];
        }
    }
    return closest;
}
