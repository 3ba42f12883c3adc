// A BVH for the `compute` tracer that is built on the GPU: over instances, or over a deforming mesh's triangles.
// A build runs extent, keys, sort and split; both a build and a refit then run leaves and fit.
#include "geometry/jobs.glsl"
#include "trace/bvh_layout.glsl"

struct Box {
    vec3 low;
    vec3 high;
};
WRITABLE_ARRAY(Boxes, Box, 8);

const Box EMPTY_BOX = Box(vec3(FAR_AWAY), vec3(-FAR_AWAY));

Box join(Box first, Box second) {
    return Box(min(first.low, second.low), max(first.high, second.high));
}

struct BvhGeometry {
    Vec3s positions;
    Uvec3s triangles;
    uint first_item;
    uint is_opaque;
};
READ_ONLY_ARRAY(BvhGeometries, BvhGeometry, 8);

struct BvhJob {
    WritableUvec4s words;
    Counters counts;      // the number of nodes and leaves, and then of each level's inner nodes
    Counters inner_nodes;  // level by level
    Counters items;       // each leaf's item, or NONE for an inner node
    Boxes boxes;          // one for each node and leaf
    BvhGeometries geometries;
    // Only during a build:
    Counters extent;        // the maxima of -low and of high, as ordered bits
    WritableUvec4s keys;    // a Morton code and an item each; twice `leaf_count`, as the sort alternates halves
    WritableUvec2s ranges;  // each node's first key and number of keys
    uint geometry_count;    // 0 for instances
    uint leaf_count;
    uint max_nodes;
    uint levels;
    uint sorted_start;
    uint padding;
};
READ_ONLY_ARRAY(BvhJobs, BvhJob, 8);

BvhJob current_job() {
    return BvhJobs(list.jobs).at[gl_WorkGroupID.y];
}

// Where a level starts in `inner_nodes`.
uint level_start(BvhJob job, uint level) {
    uint start = 0u;
    for (uint above = 0u; above < level; above++) start += job.counts.at[1u + above];
    return start;
}

// The first three words of a leaf that holds one triangle.
uvec4[3] triangle_leaf(BvhJob job, uint item) {
    uint index = 0u;
    for (uint stride = 1u << findMSB(job.geometry_count); stride > 0u; stride >>= 1) {
        uint tried = index + stride;
        if (tried < job.geometry_count && job.geometries.at[tried].first_item <= item) index = tried;
    }
    BvhGeometry geometry = job.geometries.at[index];
    uint primitive = item - geometry.first_item;
    uvec3 vertices = geometry.triangles.at[primitive];
    return uvec4[3](uvec4(floatBitsToUint(geometry.positions.at[vertices.x]), primitive),
        uvec4(floatBitsToUint(geometry.positions.at[vertices.y]), index),
        uvec4(floatBitsToUint(geometry.positions.at[vertices.z]), geometry.is_opaque * PAIR_OPAQUE));
}

Box triangle_box(uvec4[3] leaf) {
    vec3 a = uintBitsToFloat(leaf[0].xyz), b = uintBitsToFloat(leaf[1].xyz), c = uintBitsToFloat(leaf[2].xyz);
    return Box(min(a, min(b, c)), max(a, max(b, c)));
}

// The world-space box (Arvo 1990), padded for rounding in this transform and in the ray's transform to object space.
Box world_box(Instance instance, vec3 center, vec3 reach) {
    mat3 linear = linear_part(instance), magnitudes = mat3(abs(linear[0]), abs(linear[1]), abs(linear[2]));
    center = linear * center + translation(instance);
    reach = magnitudes * reach;
    reach += 7e-7 * (max(abs(center), abs(translation(instance))) + reach) + 2e-6 * max_component(reach);
    return Box(center - reach, center + reach);
}

Box instance_box(Instance instance, Shape shape) {
    if ((shape.flags & SHAPE_POSED) == 0u) return world_box(instance, shape.center, shape.reach);

    // A posed shape's own box is the furthest that it could reach. The children of its BVH's root are where it is.
    BvhNode root = BvhNodes(shape.structure).at[0];
    vec3 corner = uintBitsToFloat(root.words[0].xyz), step = uintBitsToFloat(root.words[0].xyz << 23);
    Box whole = EMPTY_BOX;
    [[unroll]] for (uint child = 0u; child < 8u; child++) {
        uint word = child / 4u, shift = 8u * (child & 3u);
        vec3 low = vec3(uvec3(root.words[1][word], root.words[2][word], root.words[3][word]) >> shift & 0xffu);
        vec3 high = vec3(uvec3(root.words[1][word + 2u], root.words[2][word + 2u], root.words[3][word + 2u]) >> shift & 0xffu);
        vec3 center = corner + 0.5 * (low + high) * step;
        if (low.x <= high.x) whole = join(whole, world_box(instance, center, 0.5 * (high - low) * step + 2e-7 * abs(center)));
    }
    return whole;
}

// A triangle's index, or an instance's slot.
uint item_at(BvhJob job, uint index) {
    return job.geometry_count > 0u ? index : tlas_slot(index);
}

Box item_box(BvhJob job, uint item) {
    if (job.geometry_count > 0u) return triangle_box(triangle_leaf(job, item));
    Instance instance = tlas_instance(item);
    return instance_box(instance, list.shapes.at[instance.shape]);
}
