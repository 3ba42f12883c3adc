use sunlit_scene::{Bounds, Mesh};
use sunlit_vulkan_core::Result;

use super::builder::build;
use super::bvh::BvhNode;
use super::pairs::{Pair, pairs};

/// A rigid mesh's whole BVH.
pub(super) fn triangle_bvh(mesh: &Mesh, opaque: &[bool]) -> Result<Vec<BvhNode>> {
    let pairs: Vec<Pair> =
        mesh.geometries.iter().zip(0..).flat_map(|(geometry, index)| pairs(geometry, index)).collect();
    let boxes: Vec<Bounds> = pairs.iter().map(Pair::bounds).collect();
    build(&boxes).packed_nodes(|pair| (pairs[pair as usize].packed(opaque), boxes[pair as usize]))
}
