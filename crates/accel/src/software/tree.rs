use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sunlit_scene::Bounds;

/// The unit in which shaders read a tree.
pub(super) type Word = [u32; 4];

const NODE_WORDS: usize = size_of::<Node>() / size_of::<Word>();

/// A compressed 8-wide node, as `trace/tree_layout.glsl` describes it and obvhs lays it out.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    corner: Vec3,
    exponents: [u8; 3],
    /// A bit for each child that is a node.
    node_mask: u8,
    first_node: u32,
    first_leaf: u32,
    /// 0 for no child. For leaves, their count in unary above their offset in the low five bits.
    places: [u8; 8],
    /// By axis, then low or high, then child.
    planes: [[[u8; 8]; 2]; 3],
}

/// A tree whose nodes come after their parents.
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// What each leaf stands for.
    pub leaves: Vec<u32>,
}

impl Default for Tree {
    /// A root with no children, which every ray misses.
    fn default() -> Self {
        Self { nodes: vec![Node::default()], leaves: Vec::new() }
    }
}

impl Tree {
    /// How many nodes the longest way down has.
    pub fn levels(&self) -> usize {
        let mut levels = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.node_mask != 0) {
            let below = levels[index] + 1;
            levels[node.first_node as usize..][..node.node_mask.count_ones() as usize].fill(below);
        }
        levels.into_iter().max().unwrap_or(0)
    }

    /// Sets every box from the leaves up, and keeps the tree's shape.
    pub fn fit(&mut self, bounds_of: impl Fn(u32) -> Bounds) {
        let mut exact = vec![Bounds::EMPTY; self.nodes.len()];
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            let children: [Bounds; 8] = std::array::from_fn(|child| {
                if node.node_mask >> child & 1 == 1 {
                    return exact[(node.first_node + (node.node_mask & !(0xff << child)).count_ones()) as usize];
                }
                let (first, count) =
                    (node.first_leaf + u32::from(node.places[child] & 31), (node.places[child] >> 5).count_ones());
                (first..first + count).fold(Bounds::EMPTY, |all, leaf| all.union(bounds_of(self.leaves[leaf as usize])))
            });
            exact[index] = children.into_iter().fold(Bounds::EMPTY, Bounds::union);
            if !exact[index].is_empty() {
                node.quantize(exact[index], &children);
            }
        }
    }

    /// The nodes followed by the leaves, as they go to the GPU.
    pub fn words<const LEAF_WORDS: usize>(&self, leaf: impl Fn(u32) -> [Word; LEAF_WORDS]) -> Vec<Word> {
        let leaves_start = (self.nodes.len() * NODE_WORDS) as u32;
        let mut words = Vec::with_capacity(leaves_start as usize + self.leaves.len() * LEAF_WORDS);
        for node in &self.nodes {
            let node = Node { first_leaf: leaves_start + node.first_leaf * LEAF_WORDS as u32, ..*node };
            words.extend(bytemuck::cast::<Node, [Word; NODE_WORDS]>(node));
        }
        words.extend(self.leaves.iter().flat_map(|&index| leaf(index)));
        words
    }
}

impl Node {
    /// Rounds the children outwards on a grid whose step is a power of two.
    fn quantize(&mut self, whole: Bounds, children: &[Bounds; 8]) {
        self.corner = whole.min;
        for axis in 0..3 {
            let least_step = ((whole.max[axis] - whole.min[axis]) / 254.99).max(1e-30);
            let exponent = (least_step.to_bits() >> 23) + 1;
            let steps = |plane: f32| (plane - whole.min[axis]) / f32::from_bits(exponent << 23);
            self.exponents[axis] = exponent as u8;
            // An absent child saturates to a low plane above its high one.
            self.planes[axis] = [
                children.map(|child| steps(child.min[axis]).floor() as u8),
                children.map(|child| steps(child.max[axis]).ceil() as u8),
            ];
        }
    }
}
