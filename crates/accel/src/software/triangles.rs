use sunlit_scene::{Bounds, Mesh};
use sunlit_vulkan_core::Result;

use super::builder::build;
use super::pairs::{Pair, pairs};
use super::tree::Cell;

/// A rigid mesh's whole tree.
pub(super) fn triangle_tree(mesh: &Mesh, opaque: &[bool]) -> Result<Vec<Cell>> {
    let pairs: Vec<Pair> =
        mesh.geometries.iter().zip(0..).flat_map(|(geometry, index)| pairs(geometry, index)).collect();
    let boxes: Vec<Bounds> = pairs.iter().map(Pair::bounds).collect();
    build(&boxes).cells(|pair| (pairs[pair as usize].cell(opaque), boxes[pair as usize]))
}
