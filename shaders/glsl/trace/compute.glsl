// The `compute` tracer: a TLAS over BLASes, traversed with one stack.
//
// A ray visits the three nearest children of a node in order, and then the rest. A stack entry is a link and a key,
// which has a bit for each child that is still to be visited from that entry.
#include "trace/pair.glsl"
#include "trace/sphere_candidate.glsl"
#include "trace/wide_node.glsl"

const bool FUSES_SHADOW_RAYS = true;
const bool BIASES_BACK_FACES = true;

// Each level pushes up to two entries. The TLAS has at most 12 levels.
const uint STACK_ENTRIES = 2u * (MAX_BVH_LEVELS + 12u);

const uint TO_NODE = 0u;
const uint TO_LEAF = 1u;
const uint TO_STACK = 2u;

// A ray's traversal state.
struct Traversal {
    BvhNodes bvh;
    BoxRay boxes;
    uint node_index;
    uint next;
    int instance_floor;  // the stack's height on entering the instance, or -1 outside one
};

Traversal start_at_tlas(Ray ray) {
    return Traversal(BvhNodes(frame.tlas), box_ray(ray.origin, ray.direction), 0u, TO_NODE, -1);
}

void go_to_child(inout Traversal traversal, uint link, uint child) {
    traversal.node_index = first_child(link) + child;
    traversal.next = child < node_count(link) ? TO_NODE : child < child_count(link) ? TO_LEAF : TO_STACK;
}

// Enters a mesh's BLAS. A sphere has none, and is tested at once.
void enter_instance(BvhNode leaf, Ray ray, int top, bool trusts_opaque,
    inout Traversal traversal, inout InstanceRay instance_ray, inout RayOptions options, inout Hit closest) {
    uvec4 about = leaf.words[3];
    if ((about.w & instance_mask(options)) == 0u) return;
    vec4 x = uintBitsToFloat(leaf.words[0]), y = uintBitsToFloat(leaf.words[1]), z = uintBitsToFloat(leaf.words[2]);
    mat3 rows = mat3(x.xyz, y.xyz, z.xyz);
    // Translating first keeps precision far from the origin.
    Ray local = Ray((ray.origin - vec3(x.w, y.w, z.w)) * rows, ray.t_min, ray.direction * rows, closest.t);
    if (HAS_SPHERES && (about.w & SHAPE_SPHERE) != 0u) {
        bool is_opaque = (!HAS_CANDIDATES || (about.w & SHAPE_ALL_OPAQUE) != 0u) && trusts_opaque;
        hit_sphere(local, about.z, is_opaque, ray.direction, options, closest);
    } else {
        traversal = Traversal(BvhNodes(about.xy), box_ray(local.origin, local.direction), 0u, TO_NODE, top);
        instance_ray = InstanceRay(about.z, about.w, local.direction, shear_along(local.direction, traversal.boxes.inverse_direction));
    }
}

Hit no_hit_yet(Ray ray) {
    Hit closest = MISS;
    closest.t = ray.t_max;
    return closest;
}

// One loop traces the shadow ray and then the main ray, so a thread whose shadow ray is short or absent does not wait
// for other threads' shadow rays.
Hit find_hit(inout ShadowRay shadow, Ray main_ray, inout RayOptions main_options, bool accepts_any_hit) {
    Ray ray = shadow.is_pending ? shadow.ray : main_ray;
    RayOptions options = shadow.is_pending ? shadow.options : main_options;
    bool trusts_opaque = !tests_every_candidate(options);
    Hit closest = no_hit_yet(ray);
    Traversal traversal = start_at_tlas(ray);
    InstanceRay instance_ray = InstanceRay(0u, 0u, vec3(0.0), Shear(vec3(0.0), vec3(0.0)));
    uvec2 stack[STACK_ENTRIES];
    int top = 0;

    while (true) {
        if (traversal.next == TO_NODE) {
            BvhNode node = traversal.bvh.at[traversal.node_index];
            uvec4 keys[2] = visit_node(node, traversal.boxes);
            uint link = node.words[0].w, reach = last_key_within(closest.t);
            uint first = min_key(keys, 0u), second = min_key(keys, first + 1u);
            if (second <= reach) {
                uint third = min_key(keys, second + 1u);
                if (third <= reach) stack[top++] = uvec2(link, third | entered_bits(keys) & ~(first | second));
                stack[top++] = uvec2(link, second);
            }
            go_to_child(traversal, link, child_of(first));
            if (first > reach) traversal.next = TO_STACK;
        }
        if (traversal.next == TO_LEAF) {
            BvhNode leaf = traversal.bvh.at[traversal.node_index];
            traversal.next = TO_STACK;
            if (traversal.instance_floor < 0) enter_instance(leaf, ray, top, trusts_opaque, traversal, instance_ray, options, closest);
            else hit_pair(leaf, traversal.boxes.origin, instance_ray, ray, trusts_opaque, options, closest);
            if ((accepts_any_hit || shadow.is_pending) && closest.instance != NONE) top = 0;
        }
        if (traversal.next == TO_STACK) {
            uint reach = last_key_within(closest.t);
            uvec2 entry = uvec2(0u, MISSED);
            while (top > 0 && entry.y > reach) entry = stack[--top];
            if (entry.y <= reach) {
                if (top < traversal.instance_floor) traversal = start_at_tlas(ray);
                uint child = child_of(entry.y), rest = (entry.y ^ 1u << child) & KEY_BITS;
                if (rest != 0u) stack[top++] = uvec2(entry.x, entry.y & KEY_DISTANCE | findMSB(rest) << 8 | rest);
                go_to_child(traversal, entry.x, child);
            } else {
                if (!shadow.is_pending) break;
                finish_shadow_ray(shadow, closest, options);
                ray = main_ray;
                options = main_options;
                trusts_opaque = !tests_every_candidate(options);
                closest = no_hit_yet(ray);
                traversal = start_at_tlas(ray);
                if (ray.t_max == 0.0) break;
            }
        }
    }
    main_options.flags = options.flags;
    main_options.rank = options.rank;
    return closest;
}
