//! Lays a BVH out as `trace/bvh_layout.glsl` describes it.

use glam::Vec3A;
use rayon::prelude::*;
use sunlit_vulkan_core::{GpuError, Result};

use super::aabb::Aabb;
use super::builder::MIN_PARALLEL;
use super::collapse::{BinaryBvh, Link};

/// A node or a leaf.
pub(super) type BvhNode = [[u32; 4]; 4];

/// The most nodes that a child link can address.
pub(super) const MAX_NODES: usize = 1 << 25;

pub(super) fn check_size(packed_nodes: usize) -> Result<()> {
    if packed_nodes > MAX_NODES {
        return Err(GpuError::Limit(format!(
            "a BVH needs {packed_nodes} nodes and leaves, and the compute tracer takes {MAX_NODES}; split the mesh"
        )));
    }
    Ok(())
}

/// The BVH in its GPU layout. `leaf` packs a primitive.
pub(super) fn pack(bvh: &BinaryBvh, leaf: impl Fn(u32) -> BvhNode + Sync) -> Result<Vec<BvhNode>> {
    check_size(bvh.size())?;
    let mut packed: Vec<BvhNode> =
        rayon::iter::repeat_n(BvhNode::default(), bvh.size()).with_min_len(MIN_PARALLEL).collect();
    packed[0] = pack_below(bvh, bvh.root_link(), &leaf, &mut packed[1..], 1);
    Ok(packed)
}

/// Fills `below`, which begins at index `start`, with the descendants of `node`. Returns the node itself.
fn pack_below(
    bvh: &BinaryBvh,
    node: Link,
    leaf: &(impl Fn(u32) -> BvhNode + Sync),
    below: &mut [BvhNode],
    start: usize,
) -> BvhNode {
    let children = bvh.wide_children(node);
    let children = children.as_slice();
    let is_large = below.len() >= MIN_PARALLEL;
    let (own, mut rest) = below.split_at_mut(children.len());
    let mut next_start = start + children.len();
    let with_room = own.iter_mut().zip(children).map(|(packed, &child)| {
        let size = if child.leaf().is_some() { 0 } else { bvh.descendants(child) };
        let room = rest.split_off_mut(..size).expect("the sizes add up");
        next_start += size;
        (packed, child, room, next_start - size)
    });
    let pack_child = |(packed, child, room, start): (&mut BvhNode, Link, &mut [BvhNode], usize)| {
        *packed = match child.leaf() {
            Some(place) => leaf(bvh.leaves[place].primitive),
            None => pack_below(bvh, child, leaf, room, start),
        };
    };
    if is_large {
        with_room.collect::<Vec<_>>().into_par_iter().for_each(pack_child);
    } else {
        with_room.for_each(pack_child);
    }

    let nodes = children.iter().filter(|child| child.leaf().is_none()).count();
    let boxes = std::array::from_fn(|index| children.get(index).map_or(Aabb::EMPTY, |&child| bvh.bounds(child)));
    inner_node((start << 7 | (children.len() - 1) << 4 | nodes) as u32, bvh.bounds(node), &boxes)
}

/// Quantizes the children's boxes outwards, on a power-of-two grid. `geometry/bvh_fit.comp` does the same.
fn inner_node(link: u32, whole: Aabb, children: &[Aabb; 8]) -> BvhNode {
    let mut packed = [[0, 0, 0, link], [0; 4], [0; 4], [0; 4]];
    // The exponent is stored in the corner's low bits, which moves the corner by less than this margin.
    let margin = whole.min.abs() / 16_000.0 + Vec3A::splat(1e-30);
    for axis in 0..3 {
        let min_step = (whole.max[axis] - whole.min[axis] + 2.0 * margin[axis]) / 254.99;
        let exponent = (min_step.to_bits() >> 23) + 1;
        packed[0][axis] = (whole.min[axis] - margin[axis]).to_bits() & !0x1ff | exponent;
        let steps = |plane: f32| (plane - f32::from_bits(packed[0][axis])) / f32::from_bits(exponent << 23);
        let low = children.map(|child| steps(child.min[axis]).floor() as u8);
        let high = children.map(|child| steps(child.max[axis]).ceil() as u8);
        packed[1 + axis] = bytemuck::cast([low, high]);
    }
    packed
}

/// A bit for each of a packed BVH's nodes, which is set for the leaves.
pub(super) fn leaf_bits(packed: &[BvhNode]) -> Vec<u32> {
    let mut bits = vec![0_u32; packed.len().div_ceil(32)];
    for (index, node) in packed.iter().enumerate() {
        if bits[index / 32] >> (index % 32) & 1 == 0 {
            let link = node[0][3] as usize;
            for leaf in (link >> 7) + (link & 15)..=(link >> 7) + (link >> 4 & 7) {
                bits[leaf / 32] |= 1 << (leaf % 32);
            }
        }
    }
    bits
}
