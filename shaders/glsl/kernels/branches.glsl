// The tree of reflected and refracted rays of one pixel, in `reflect`.
#include "lib/camera.glsl"
#include "material/dispersion.glsl"
#include "material/media.glsl"

// A ray whose light has yet to be gathered.
struct Branch {
    Ray ray;
    vec3 weight;
    Media media;
    RayCone cone;
    float wavelength;
    uint bounce;
    uint reflections;
};

const uint MAX_WAITING_BRANCHES = 8u;
const float MIN_WEIGHT = 0.002;
// Russian roulette would be noise here, so without a limit on bounces this ends a ray that is caught between mirrors.
const uint MAX_UNLIMITED_REFLECTIONS = 12u;

struct Branches {
    Branch next;  // the strongest, which goes on at once and so is never dropped; black if there is none
    uint count;   // of those that wait
#if defined(TRACER_PIPELINE)
    Branch waiting[MAX_WAITING_BRANCHES];  // for NVIDIA's 580 driver, which hung with `waiting_branches`
#endif
};

// Mesa splits an array of structs by member, and keeps such small arrays in registers, which then spill. One large
// array goes to scratch memory.
const uint BRANCH_ROWS = 5u;
uvec4 waiting_branches[BRANCH_ROWS * MAX_WAITING_BRANCHES];

void put_off(inout Branches branches, Branch branch) {
    if (max_component(branch.weight) <= 0.0 || branches.count == MAX_WAITING_BRANCHES) return;
#if defined(TRACER_PIPELINE)
    if (IS_EMULATED) {
        branches.waiting[branches.count++] = branch;
        return;
    }
#endif
    uint row = BRANCH_ROWS * branches.count++;
    waiting_branches[row] = floatBitsToUint(vec4(branch.ray.origin, branch.ray.t_min));
    waiting_branches[row + 1u] = floatBitsToUint(vec4(branch.ray.direction, branch.ray.t_max));
    waiting_branches[row + 2u] = floatBitsToUint(vec4(branch.weight, branch.wavelength));
    waiting_branches[row + 3u] = uvec4(floatBitsToUint(vec2(branch.cone.width, branch.cone.spread)), branch.bounce, branch.reflections);
    if (HAS_VOLUMES) waiting_branches[row + 4u] = branch.media.materials;
}

Branch take_waiting_branch(inout Branches branches) {
#if defined(TRACER_PIPELINE)
    if (IS_EMULATED) return branches.waiting[--branches.count];
#endif
    uint row = BRANCH_ROWS * --branches.count;
    vec4 start = uintBitsToFloat(waiting_branches[row]), heading = uintBitsToFloat(waiting_branches[row + 1u]);
    vec4 light = uintBitsToFloat(waiting_branches[row + 2u]);
    uvec4 rest = waiting_branches[row + 3u];
    Media media = IN_AIR;
    if (HAS_VOLUMES) media.materials = waiting_branches[row + 4u];
    RayCone cone = RayCone(uintBitsToFloat(rest.x), uintBitsToFloat(rest.y));
    return Branch(Ray(start.xyz, start.w, heading.xyz, heading.w), light.rgb, media, cone, light.w, rest.z, rest.w);
}

void add_branch(inout Branches branches, Branch branch) {
    if (max_component(branch.weight) < MIN_WEIGHT) return;
    if (max_component(branch.weight) > max_component(branches.next.weight)) {
        Branch weaker = branches.next;
        branches.next = branch;
        branch = weaker;
    }
    put_off(branches, branch);
}

// Returns whether there was one.
bool take_branch(inout Branches branches, inout Branch branch) {
    if (max_component(branches.next.weight) > 0.0) branch = branches.next;
    else if (branches.count > 0u) branch = take_waiting_branch(branches);
    else return false;
    branches.next.weight = vec3(0.0);
    return true;
}

// The branch that leaves `point`, which is `t` along the parent's ray.
Branch child_branch(Branch parent, SurfacePoint point, float t, vec3 direction, vec3 weight) {
    Ray ray = spawn_ray(point, direction);
    return Branch(ray, weight, parent.media, advance(parent.cone, t), parent.wavelength, parent.bounce + 1u, parent.reflections);
}

void add_reflected_branch(inout Branches branches, Branch parent, SurfacePoint point, float t, vec3 normal, vec3 weight) {
    if (frame.bounces == UNLIMITED_BOUNCES && parent.reflections == MAX_UNLIMITED_REFLECTIONS) return;
    Branch reflected = child_branch(parent, point, t, reflect(parent.ray.direction, normal), weight);
    // A ray may need many to find its way out of solid glass, and would be a black patch.
    if (!HAS_VOLUMES || innermost(parent.media) == NONE) reflected.reflections++;
    add_branch(branches, reflected);
}
