//! Builds a BVH's topology with obvhs: PLOC (Meister and Bittner 2018), reinsertion, then collapse to eight children.
//!
//! Only plain arrays are passed to obvhs, since it may use another version of glam.

use glam::Vec3;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;
use obvhs::bvh2::reinsertion::ReinsertionOptimizer;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::cwbvh::node::CwBvhNode;
use obvhs::ploc::{PlocBuilder, PlocSearchDistance, SortPrecision};
use sunlit_scene::Bounds;
use sunlit_shaders::layout::MAX_BVH_LEVELS;

use super::bvh::{Bvh, InnerNode};

/// obvhs recurses over the binary BVH, and sizes its own stacks for about this depth.
const MAX_BINARY_LEVELS: usize = 90;
/// PLOC merges only one pair a round where boxes tie, so it takes quadratic time over many equal boxes.
const MAX_COINCIDENT: usize = 64;
/// The fraction of the nodes that are candidates for reinsertion.
const REINSERTION: f32 = 0.15;
/// The most promising nodes are tried first, so a larger mesh gets no more candidates than one with this many boxes.
const MAX_REINSERTED_BOXES: f32 = 150_000.0;

/// A BVH over `boxes`, at most [`MAX_BVH_LEVELS`] deep.
pub(super) fn build(boxes: &[Bounds]) -> Bvh {
    if boxes.is_empty() {
        return Bvh { nodes: Vec::new(), leaves: Vec::new() };
    }
    let aabbs = normalized(boxes);
    // Reinsertion can make a BVH too deep, so clustering gets a second try without it.
    let fraction = REINSERTION * (MAX_REINSERTED_BOXES / boxes.len() as f32).min(1.0);
    let attempts = if has_many_coincident(&aabbs) { vec![] } else { vec![fraction, 0.0] };
    let mut bvhs = attempts.into_iter().filter_map(|reinsertion| clustered(&aabbs, reinsertion)).map(collapse);
    bvhs.find(|bvh| bvh.levels() <= MAX_BVH_LEVELS as usize).unwrap_or_else(|| collapse(halved(&aabbs)))
}

fn collapse(binary: Bvh2) -> Bvh {
    let wide = bvh2_to_cwbvh(&binary, 1, false, false);
    let node = |node: &CwBvhNode| {
        let first_node = node.child_base_idx as usize;
        let first_leaf = node.primitive_base_idx as usize;
        let nodes = node.imask.count_ones() as usize;
        let children = node.child_meta.iter().filter(|&&meta| meta != 0);
        InnerNode { nodes: first_node..first_node + nodes, leaves: first_leaf..first_leaf + children.count() - nodes }
    };
    Bvh { nodes: wide.nodes.iter().map(node).collect(), leaves: wide.primitive_indices }
}

/// Scaled to about a unit cube, so that no cost overflows or vanishes.
fn normalized(boxes: &[Bounds]) -> Vec<Aabb> {
    let whole = boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union);
    let scale = 1.0 / (whole.max - whole.min).max_element().max(1e-30);
    let place = |corner: Vec3| ((corner - whole.center()) * scale).to_array().into();
    boxes.iter().map(|bounds| Aabb::new(place(bounds.min), place(bounds.max))).collect()
}

fn has_many_coincident(aabbs: &[Aabb]) -> bool {
    let mut centers: Vec<[u32; 3]> = aabbs.iter().map(|aabb| aabb.center().to_array().map(f32::to_bits)).collect();
    centers.sort_unstable();
    centers.chunk_by(|first, second| first == second).any(|same| same.len() > MAX_COINCIDENT)
}

/// `None` if it comes out too deep.
fn clustered(aabbs: &[Aabb], reinsertion: f32) -> Option<Bvh2> {
    let indices = (0..aabbs.len() as u32).collect();
    let mut binary =
        PlocBuilder::with_capacity(aabbs.len()).build(PlocSearchDistance::High, aabbs, indices, SortPrecision::U64, 2);
    if binary_levels(&binary) <= MAX_BINARY_LEVELS {
        ReinsertionOptimizer::default().run(&mut binary, reinsertion, None);
    }
    (binary_levels(&binary) <= MAX_BINARY_LEVELS).then_some(binary)
}

fn binary_levels(binary: &Bvh2) -> usize {
    let mut deepest = 0;
    let mut waiting = vec![(0, 1)];
    while let Some((index, level)) = waiting.pop() {
        let node: &Bvh2Node = &binary.nodes[index];
        deepest = deepest.max(level);
        if !node.is_leaf() {
            waiting.extend([0, 1].map(|side| (node.first_index as usize + side, level + 1)));
        }
    }
    deepest
}

/// Splits at the median of the longest axis, so the depth is logarithmic for any input.
fn halved(aabbs: &[Aabb]) -> Bvh2 {
    let mut order: Vec<u32> = (0..aabbs.len() as u32).collect();
    let mut nodes = vec![Bvh2Node::default()];
    let mut waiting = vec![(0, 0..aabbs.len())];
    while let Some((index, range)) = waiting.pop() {
        let members = &mut order[range.clone()];
        let around = members.iter().fold(aabbs[members[0] as usize], |all, &member| all.union(&aabbs[member as usize]));
        if members.len() == 1 {
            nodes[index] = Bvh2Node::new(around, 1, range.start as u32);
            continue;
        }
        let axis = around.largest_axis();
        let half = members.len() / 2;
        let place = |member: &u32| aabbs[*member as usize].center()[axis];
        members.select_nth_unstable_by(half, |first, second| place(first).total_cmp(&place(second)));
        nodes[index] = Bvh2Node::new(around, 0, nodes.len() as u32);
        waiting
            .extend([(nodes.len(), range.start..range.start + half), (nodes.len() + 1, range.start + half..range.end)]);
        nodes.extend([Bvh2Node::default(); 2]);
    }
    Bvh2 { nodes, primitive_indices: order, ..Bvh2::default() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_input_gives_a_shallow_bvh_that_holds_everything() {
        let cube = |x: f32, size: f32| Bounds { min: Vec3::X * x, max: Vec3::X * x + size };
        let inputs: [Vec<Bounds>; 7] = [
            vec![],
            vec![cube(0.0, 1.0)],
            vec![cube(0.0, 0.0); 3],
            vec![cube(0.0, 1.0); 100_000],
            (-60..39).map(|power| cube(2f32.powi(power), 2f32.powi(power))).collect(),
            (0..5000).map(|step| cube(0.0, 1.005f32.powi(step))).collect(),
            (0..50_000).map(|step| cube(step as f32, 1.0)).collect(),
        ];
        for boxes in &inputs {
            let mut bvh = build(boxes);
            assert!(bvh.levels() <= MAX_BVH_LEVELS as usize, "{} levels over {} boxes", bvh.levels(), boxes.len());
            bvh.leaves.sort_unstable();
            assert!(bvh.leaves.iter().copied().eq(0..boxes.len() as u32));
        }
    }
}
