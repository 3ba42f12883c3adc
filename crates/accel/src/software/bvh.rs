//! Lays a BVH out as `trace/bvh_layout.glsl` describes it.

use glam::Vec3;
use sunlit_scene::Bounds;
use sunlit_vulkan_core::{GpuError, Result};

/// A node or a leaf.
pub(super) type BvhNode = [[u32; 4]; 4];

/// The most nodes that a child link can address.
const MAX_NODES: usize = 1 << 25;

/// A BVH's topology. The root is the first node, and every node comes after its parent.
pub(super) struct Bvh {
    pub nodes: Vec<InnerNode>,
    /// The index of each leaf's primitive.
    pub leaves: Vec<u32>,
}

/// Up to eight children in all, as ranges of the BVH's nodes and leaves.
pub(super) struct InnerNode {
    pub nodes: std::ops::Range<usize>,
    pub leaves: std::ops::Range<usize>,
}

pub(super) fn check_size(packed_nodes: usize) -> Result<()> {
    if packed_nodes > MAX_NODES {
        return Err(GpuError::Limit(format!(
            "a BVH needs {packed_nodes} nodes and leaves, and the compute tracer takes {MAX_NODES}; split the mesh"
        )));
    }
    Ok(())
}

impl Bvh {
    /// The number of inner nodes on the longest path from the root.
    pub fn levels(&self) -> usize {
        let mut levels = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| !node.nodes.is_empty()) {
            let below = levels[index] + 1;
            levels[node.nodes.clone()].fill(below);
        }
        levels.into_iter().max().unwrap_or(0)
    }

    /// The BVH in its GPU layout. `leaf` gives the packed leaf and the box of a primitive.
    pub fn packed_nodes(&self, leaf: impl Fn(u32) -> (BvhNode, Bounds)) -> Result<Vec<BvhNode>> {
        let count = (self.nodes.len() + self.leaves.len()).max(1);
        check_size(count)?;
        let mut packed_nodes = Vec::with_capacity(count);
        packed_nodes.push(BvhNode::default());
        if !self.nodes.is_empty() {
            packed_nodes[0] = self.append_below(&self.nodes[0], &leaf, &mut packed_nodes).0;
        }
        Ok(packed_nodes)
    }

    /// Appends the descendants of `node`, and returns its own packed node and box.
    fn append_below(
        &self,
        node: &InnerNode,
        leaf: &impl Fn(u32) -> (BvhNode, Bounds),
        packed_nodes: &mut Vec<BvhNode>,
    ) -> (BvhNode, Bounds) {
        let first = packed_nodes.len();
        let nodes = node.nodes.len();
        let count = node.nodes.len() + node.leaves.len();
        packed_nodes.resize(first + count, BvhNode::default());
        let mut boxes = [Bounds::EMPTY; 8];
        for child in 0..count {
            (packed_nodes[first + child], boxes[child]) = match child.checked_sub(nodes) {
                None => self.append_below(&self.nodes[node.nodes.start + child], leaf, packed_nodes),
                Some(index) => leaf(self.leaves[node.leaves.start + index]),
            };
        }
        let whole = boxes.into_iter().fold(Bounds::EMPTY, Bounds::union);
        (inner_node((first << 7 | (count - 1) << 4 | nodes) as u32, whole, &boxes), whole)
    }
}

/// Quantizes the children's boxes outwards, on a power-of-two grid. `geometry/bvh_fit.comp` does the same.
fn inner_node(link: u32, whole: Bounds, children: &[Bounds; 8]) -> BvhNode {
    let mut packed = [[0, 0, 0, link], [0; 4], [0; 4], [0; 4]];
    // The exponent is stored in the corner's low bits, which moves the corner by less than this margin.
    let margin = whole.min.abs() / 16_000.0 + Vec3::splat(1e-30);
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
