//! What the two levels keep in their leaves.

use glam::Vec3;
use sunlit_scene::{Bounds, Mesh};
use sunlit_vulkan_core::Address;

use super::builder::{Effort, build};
use super::tree::Word;
use crate::{Opacity, Placement};

const LEAF_SPHERE: u32 = 0x100;
const LEAF_ALL_OPAQUE: u32 = 0x200;
const LEAF_NONE_OPAQUE: u32 = 0x400;

fn word(vector: Vec3, last: u32) -> Word {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}

/// A whole bottom-level tree.
pub(super) fn triangle_tree(mesh: &Mesh, opaque: &[bool]) -> Vec<Word> {
    let (mut corners, mut names) = (Vec::new(), Vec::new());
    for (index, geometry) in mesh.geometries.iter().enumerate() {
        for (primitive, triangle) in (0u32..).zip(geometry.triangles()) {
            corners.push(triangle.map(|vertex| geometry.positions()[vertex as usize]));
            names.push([primitive, index as u32, u32::from(opaque[index])]);
        }
    }
    let boxes: Vec<Bounds> = corners.iter().copied().map(Bounds::around).collect();
    let mut tree = build(&boxes, Effort::Once);
    tree.fit(|triangle| boxes[triangle as usize]);
    tree.words(|triangle| {
        [0, 1, 2].map(|corner| word(corners[triangle as usize][corner], names[triangle as usize][corner]))
    })
}

/// Grown by the rounding of the transform, and of a ray's way into object space.
pub(super) fn instance_bounds(placement: &Placement) -> Bounds {
    let Bounds { min, max } = placement.bounds;
    let magnitude = min.abs().max(max.abs()).max(Vec3::from(placement.world_from_object.translation.abs()));
    let slack = 5e-7 * magnitude + 1e-6 * (max - min).max_element();
    Bounds { min: min - slack, max: max + slack }
}

pub(super) fn instance(slot: u32, placement: &Placement, tree: Address) -> [Word; 4] {
    let transform = placement.world_from_object;
    let inverse = glam::Mat3::from(transform.matrix3).as_dmat3().inverse().as_mat3();
    let row = |axis: usize| word(inverse.row(axis), transform.translation[axis].to_bits());
    let opacity = match placement.opacity {
        Opacity::All => LEAF_ALL_OPAQUE,
        Opacity::AsBuilt => 0,
        Opacity::None => LEAF_NONE_OPAQUE,
    };
    let flags = u32::from(placement.mask()) | opacity | if placement.is_sphere { LEAF_SPHERE } else { 0 };
    [row(0), row(1), row(2), [tree as u32, (tree >> 32) as u32, slot, flags]]
}
