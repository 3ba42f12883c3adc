// The `compute` tracer: a tree of instances over trees of triangles, walked with one stack.
//
// A ray takes the three nearest children of a node in order, and then the rest. An entry of the stack is a link and
// a key, which has a bit for every child that the entry stands for.
#include "trace/pair.glsl"
#include "trace/sphere_candidate.glsl"
#include "trace/wide_node.glsl"

const bool TAKES_SHADOWS_ALONG = true;

// Each level leaves up to two entries behind. The top level has at most 12.
const int STACK_ENTRIES = 2 * (MOST_TREE_LEVELS + 12);

const uint TO_NODE = 0u;
const uint TO_LEAF = 1u;
const uint TO_STACK = 2u;

// Where a ray is in the trees.
struct Walk {
    Cells tree;
    BoxRay boxes;
    uint cell;
    uint next;
    int instance_floor;  // the stack's height on entering the instance, or -1 outside one
};

Walk at_the_top(Ray ray) {
    return Walk(Cells(frame.tlas), box_ray(ray.origin, ray.direction), 0u, TO_NODE, -1);
}

void go_to_child(inout Walk walk, uint link, uint child) {
    walk.cell = first_cell(link) + child;
    walk.next = child < node_count(link) ? TO_NODE : child < child_count(link) ? TO_LEAF : TO_STACK;
}

// Goes into a mesh's tree. A sphere is tested at once.
void enter_instance(Cell leaf, Ray ray, int top, bool trusts_opaque,
    inout Walk walk, inout Visit visit, inout Rules rules, inout Hit closest) {
    uvec4 about = leaf.words[3];
    if ((about.w & instance_mask(rules)) == 0u) return;
    vec4 x = uintBitsToFloat(leaf.words[0]), y = uintBitsToFloat(leaf.words[1]), z = uintBitsToFloat(leaf.words[2]);
    mat3 rows = mat3(x.xyz, y.xyz, z.xyz);
    // Translating first keeps precision far from the origin.
    Ray local = Ray((ray.origin - vec3(x.w, y.w, z.w)) * rows, ray.t_min, ray.direction * rows, closest.t);
    if (HAS_SPHERES && (about.w & SHAPE_SPHERE) != 0u) {
        bool is_opaque = (!HAS_CANDIDATES || (about.w & SHAPE_ALL_OPAQUE) != 0u) && trusts_opaque;
        hit_sphere(local, about.z, is_opaque, ray.direction, rules, closest);
    } else {
        walk = Walk(Cells(about.xy), box_ray(local.origin, local.direction), 0u, TO_NODE, top);
        visit = Visit(about.z, about.w, local.direction, shear_along(local.direction, walk.boxes.inverse_direction));
    }
}

Hit nothing_yet(Ray ray) {
    Hit closest = MISS;
    closest.t = ray.t_max;
    return closest;
}

// One loop serves both rays, so a thread whose shadow ray is short or absent does not wait for its neighbours'.
Hit find_hit(inout Shadow shadow, Ray main_ray, inout Rules main_rules, bool any_will_do) {
    Ray ray = shadow.is_waiting ? shadow.ray : main_ray;
    Rules rules = shadow.is_waiting ? shadow.rules : main_rules;
    bool trusts_opaque = !tests_every_candidate(rules);
    Hit closest = nothing_yet(ray);
    Walk walk = at_the_top(ray);
    Visit visit = Visit(0u, 0u, vec3(0.0), Shear(vec3(0.0), vec3(0.0)));
    uvec2 stack[STACK_ENTRIES];
    int top = 0;

    while (true) {
        if (walk.next == TO_NODE) {
            Cell node = walk.tree.at[walk.cell];
            uvec4 keys[2] = visit_node(node, walk.boxes);
            uint link = node.words[0].w, reach = last_key_within(closest.t);
            uint first = least_key(keys, 0u), second = least_key(keys, first + 1u);
            if (second <= reach) {
                uint third = least_key(keys, second + 1u);
                if (third <= reach) stack[top++] = uvec2(link, third | entered_bits(keys) & ~(first | second));
                stack[top++] = uvec2(link, second);
            }
            go_to_child(walk, link, child_of(first));
            if (first > reach) walk.next = TO_STACK;
        }
        if (walk.next == TO_LEAF) {
            Cell leaf = walk.tree.at[walk.cell];
            walk.next = TO_STACK;
            if (walk.instance_floor < 0) enter_instance(leaf, ray, top, trusts_opaque, walk, visit, rules, closest);
            else hit_pair(leaf, walk.boxes.origin, visit, ray, trusts_opaque, rules, closest);
            if ((any_will_do || shadow.is_waiting) && closest.instance != NONE) top = 0;
        }
        if (walk.next == TO_STACK) {
            uint reach = last_key_within(closest.t);
            uvec2 entry = uvec2(0u, MISSED);
            while (top > 0 && entry.y > reach) entry = stack[--top];
            if (entry.y <= reach) {
                if (top < walk.instance_floor) walk = at_the_top(ray);
                uint child = child_of(entry.y), rest = (entry.y ^ 1u << child) & KEY_BITS;
                if (rest != 0u) stack[top++] = uvec2(entry.x, entry.y & KEY_DISTANCE | findMSB(rest) << 8 | rest);
                go_to_child(walk, entry.x, child);
            } else {
                if (!shadow.is_waiting) break;
                answer(shadow, closest, rules);
                ray = main_ray;
                rules = main_rules;
                trusts_opaque = !tests_every_candidate(rules);
                closest = nothing_yet(ray);
                walk = at_the_top(ray);
                if (ray.t_max == 0.0) break;
            }
        }
    }
    main_rules.flags = rules.flags;
    return closest;
}
