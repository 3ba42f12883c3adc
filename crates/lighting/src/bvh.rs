use sunlit_scene::Bounds;
use sunlit_shaders::layout::LightNode;

/// A lamp or an emitter, before it has a place in the BVH.
pub(crate) struct Leaf {
    pub node: LightNode,
    pub bounds: Bounds,
    /// Its index among the emitters, if it is one.
    pub emitter: Option<usize>,
}

/// The nodes that `light/bvh.glsl` walks, and the node of each emitter.
pub(crate) struct LightBvh {
    pub nodes: Vec<LightNode>,
    pub emitter_nodes: Vec<u32>,
}

impl LightBvh {
    pub fn new(mut leaves: Vec<Leaf>, emitters: usize) -> Self {
        let mut bvh = Self { nodes: Vec::with_capacity(2 * leaves.len()), emitter_nodes: vec![0; emitters] };
        if !leaves.is_empty() {
            bvh.add(&mut leaves, 0);
        }
        bvh
    }

    /// Splits at the median of the longest axis, so the depth is the logarithm of the count.
    fn add(&mut self, leaves: &mut [Leaf], parent: u32) {
        let index = self.nodes.len();
        if let [leaf] = leaves {
            self.nodes.push(LightNode { parent, next: index as u32 + 1, ..leaf.node });
            if let Some(emitter) = leaf.emitter {
                self.emitter_nodes[emitter] = index as u32;
            }
            return;
        }
        let bounds = leaves.iter().fold(Bounds::EMPTY, |all, leaf| all.union(leaf.bounds));
        let intensity = leaves.iter().map(|leaf| leaf.node.intensity).sum();
        self.nodes.push(LightNode {
            center: bounds.center(),
            radius: bounds.radius(),
            intensity,
            parent,
            ..Default::default()
        });

        let centers = Bounds::around(leaves.iter().map(|leaf| leaf.node.center));
        let (axis, half) = ((centers.max - centers.min).max_position(), leaves.len() / 2);
        leaves
            .select_nth_unstable_by(half, |first, second| first.node.center[axis].total_cmp(&second.node.center[axis]));
        let (left, right) = leaves.split_at_mut(half);
        self.add(left, index as u32);
        self.add(right, index as u32);
        self.nodes[index].next = self.nodes.len() as u32;
    }
}
