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
    Branch waiting[MAX_WAITING_BRANCHES];
    uint count;
};

void put_off(inout Branches branches, Branch branch) {
    if (max_component(branch.weight) > 0.0 && branches.count < MAX_WAITING_BRANCHES) branches.waiting[branches.count++] = branch;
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
    else if (branches.count > 0u) branch = branches.waiting[--branches.count];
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
    reflected.reflections++;
    add_branch(branches, reflected);
}
