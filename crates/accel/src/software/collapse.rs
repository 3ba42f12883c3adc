//! Groups a binary BVH's nodes into nodes of eight children, at the least SAH cost (Ylitie, Karras and Laine 2017).

use super::aabb::Aabb;
use super::split::Reference;

const WIDTH: usize = 8;

/// The place of a node, or of a leaf.
#[derive(Clone, Copy, Default)]
pub(super) struct Link(u32);

impl Link {
    const LEAF: u32 = 1 << 31;

    pub fn leaf(self) -> Option<usize> {
        (self.0 & Self::LEAF != 0).then_some((self.0 & !Self::LEAF) as usize)
    }
}

#[derive(Clone, Copy)]
pub(super) struct BinaryNode {
    bounds: Aabb,
    children: [Link; 2],
    /// When it gets `index + 1` of a wide node's children, how many go to its first child. 0 keeps it whole.
    first_counts: [u8; WIDTH],
    /// The nodes and leaves below it, if it becomes a wide node.
    descendants: u32,
}

impl BinaryNode {
    pub const UNUSED: Self =
        Self { bounds: Aabb::EMPTY, children: [Link(0); 2], first_counts: [0; WIDTH], descendants: 0 };
}

/// What a subtree amounts to when it gets a certain number of a wide node's children.
#[derive(Clone, Copy)]
struct Outcome {
    /// The area of its wide nodes.
    cost: f32,
    /// Its wide nodes and leaves.
    size: u32,
    levels: u32,
}

pub(super) struct Subtree {
    link: Link,
    /// With at most `index + 1` children.
    outcomes: [Outcome; WIDTH - 1],
}

impl Subtree {
    pub fn leaf(place: u32) -> Self {
        Self { link: Link(place | Link::LEAF), outcomes: [Outcome { cost: 0.0, size: 1, levels: 0 }; WIDTH - 1] }
    }

    /// Fills in `node`, which is at `place`.
    pub fn join(node: &mut BinaryNode, place: u32, bounds: Aabb, (first, second): &(Self, Self)) -> Self {
        let divide = |count: usize| {
            let cost = |own: usize| first.outcomes[own - 1].cost + second.outcomes[count - own - 1].cost;
            let own = (1..count).fold(count / 2, |best, own| if cost(own) < cost(best) { own } else { best });
            let (one, other) = (first.outcomes[own - 1], second.outcomes[count - own - 1]);
            (own as u8, Outcome { cost: cost(own), size: one.size + other.size, levels: one.levels.max(other.levels) })
        };
        let (first_count, below) = divide(WIDTH);
        let whole = Outcome { cost: below.cost + bounds.half_area(), size: below.size + 1, levels: below.levels + 1 };
        let (mut first_counts, mut outcomes) = ([0; WIDTH], [whole; WIDTH - 1]);
        first_counts[WIDTH - 1] = first_count;
        for index in 1..WIDTH - 1 {
            let divided = divide(index + 1);
            if divided.1.cost <= whole.cost {
                (first_counts[index], outcomes[index]) = divided;
            }
        }
        *node = BinaryNode { bounds, children: [first.link, second.link], first_counts, descendants: below.size };
        Self { link: Link(place), outcomes }
    }
}

/// The children of a wide node, with inner nodes before leaves.
#[derive(Default)]
pub(super) struct Children {
    links: [Link; WIDTH],
    count: usize,
}

impl Children {
    pub fn as_slice(&self) -> &[Link] {
        &self.links[..self.count]
    }
}

/// A binary BVH, with the choices that collapse it. Both lists have unused places.
pub(super) struct BinaryBvh {
    pub nodes: Vec<BinaryNode>,
    pub leaves: Vec<Reference>,
    pub root: Subtree,
}

impl BinaryBvh {
    pub fn root_link(&self) -> Link {
        self.root.link
    }

    /// The wide nodes on the longest way down.
    pub fn levels(&self) -> u32 {
        self.root.outcomes[0].levels.max(1)
    }

    /// The wide nodes and the leaves. A lone leaf gets a node above it.
    pub fn size(&self) -> usize {
        self.root.outcomes[0].size.max(2) as usize
    }

    pub fn bounds(&self, link: Link) -> Aabb {
        link.leaf().map_or_else(|| self.nodes[link.0 as usize].bounds, |place| self.leaves[place].bounds)
    }

    pub fn descendants(&self, node: Link) -> usize {
        self.nodes[node.0 as usize].descendants as usize
    }

    pub fn wide_children(&self, link: Link) -> Children {
        let mut children = Children::default();
        self.gather(link, WIDTH, &mut children);
        children.links[..children.count].sort_by_key(|child| child.leaf().is_some());
        children
    }

    fn gather(&self, link: Link, count: usize, children: &mut Children) {
        let node = link.leaf().is_none().then(|| &self.nodes[link.0 as usize]);
        match node.map(|node| (node.children, usize::from(node.first_counts[count - 1]))) {
            Some(([first, second], first_count @ 1..)) => {
                self.gather(first, first_count, children);
                self.gather(second, count - first_count, children);
            }
            _ => {
                children.links[children.count] = link;
                children.count += 1;
            }
        }
    }
}
