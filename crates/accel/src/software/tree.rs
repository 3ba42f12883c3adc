//! Lays a tree out as `trace/tree_layout.glsl` describes it.

use glam::Vec3;
use sunlit_scene::Bounds;
use sunlit_vulkan_core::{GpuError, Result};

/// A node or a leaf.
pub(super) type Cell = [[u32; 4]; 4];

/// As many as a link can name.
const MOST_CELLS: usize = 1 << 25;

/// A tree's shape. The root is its first node, and a node comes after its parent.
pub(super) struct Tree {
    pub nodes: Vec<Node>,
    /// What each leaf stands for.
    pub leaves: Vec<u32>,
}

/// Up to eight children in all, as ranges of the tree's nodes and leaves.
pub(super) struct Node {
    pub nodes: std::ops::Range<usize>,
    pub leaves: std::ops::Range<usize>,
}

pub(super) fn check_size(cells: usize) -> Result<()> {
    if cells > MOST_CELLS {
        return Err(GpuError::Limit(format!(
            "a tree needs {cells} nodes and leaves, and the compute tracer takes {MOST_CELLS}; split the mesh"
        )));
    }
    Ok(())
}

impl Tree {
    /// How many nodes the longest way down has.
    pub fn levels(&self) -> usize {
        let mut levels = vec![1; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().filter(|(_, node)| !node.nodes.is_empty()) {
            let below = levels[index] + 1;
            levels[node.nodes.clone()].fill(below);
        }
        levels.into_iter().max().unwrap_or(0)
    }

    /// The tree as it goes to the GPU. `leaf` gives the cell and the box of what a leaf stands for.
    pub fn cells(&self, leaf: impl Fn(u32) -> (Cell, Bounds)) -> Result<Vec<Cell>> {
        let count = (self.nodes.len() + self.leaves.len()).max(1);
        check_size(count)?;
        let mut cells = Vec::with_capacity(count);
        cells.push(Cell::default());
        if !self.nodes.is_empty() {
            cells[0] = self.append_below(&self.nodes[0], &leaf, &mut cells).0;
        }
        Ok(cells)
    }

    /// Appends all that is below `node`, and returns its own cell and box.
    fn append_below(
        &self,
        node: &Node,
        leaf: &impl Fn(u32) -> (Cell, Bounds),
        cells: &mut Vec<Cell>,
    ) -> (Cell, Bounds) {
        let (first, nodes, count) = (cells.len(), node.nodes.len(), node.nodes.len() + node.leaves.len());
        cells.resize(first + count, Cell::default());
        let mut boxes = [Bounds::EMPTY; 8];
        for child in 0..count {
            (cells[first + child], boxes[child]) = match child.checked_sub(nodes) {
                None => self.append_below(&self.nodes[node.nodes.start + child], leaf, cells),
                Some(index) => leaf(self.leaves[node.leaves.start + index]),
            };
        }
        let whole = boxes.into_iter().fold(Bounds::EMPTY, Bounds::union);
        (node_cell((first << 7 | (count - 1) << 4 | nodes) as u32, whole, &boxes), whole)
    }
}

/// Rounds the children outwards on a grid whose step is a power of two. `geometry/tree_fit.comp` does the same.
fn node_cell(link: u32, whole: Bounds, children: &[Bounds; 8]) -> Cell {
    let mut cell = [[0, 0, 0, link], [0; 4], [0; 4], [0; 4]];
    // The exponent will move the corner by less than this.
    let margin = whole.min.abs() / 16_000.0 + Vec3::splat(1e-30);
    for axis in 0..3 {
        let least_step = (whole.max[axis] - whole.min[axis] + 2.0 * margin[axis]) / 254.99;
        let exponent = (least_step.to_bits() >> 23) + 1;
        cell[0][axis] = (whole.min[axis] - margin[axis]).to_bits() & !0x1ff | exponent;
        let steps = |plane: f32| (plane - f32::from_bits(cell[0][axis])) / f32::from_bits(exponent << 23);
        let low = children.map(|child| steps(child.min[axis]).floor() as u8);
        let high = children.map(|child| steps(child.max[axis]).ceil() as u8);
        cell[1 + axis] = bytemuck::cast([low, high]);
    }
    cell
}
