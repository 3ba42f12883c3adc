use glam::Vec3;
use sunlit_scene::{Bounds, Mesh};

use super::builder::build;
use super::tree::Word;

/// A rigid mesh's whole tree.
pub(super) fn triangle_tree(mesh: &Mesh, opaque: &[bool]) -> Vec<Word> {
    let (mut corners, mut names) = (Vec::new(), Vec::new());
    for (index, geometry) in mesh.geometries.iter().enumerate() {
        for (primitive, triangle) in (0u32..).zip(geometry.triangles()) {
            corners.push(triangle.map(|vertex| geometry.positions()[vertex as usize]));
            names.push([primitive, index as u32, u32::from(opaque[index])]);
        }
    }
    let boxes: Vec<Bounds> = corners.iter().copied().map(Bounds::around).collect();
    let mut tree = build(&boxes);
    tree.fit(|triangle| boxes[triangle as usize]);
    tree.words(|triangle| {
        [0, 1, 2].map(|corner| word(corners[triangle as usize][corner], names[triangle as usize][corner]))
    })
}

fn word(vector: Vec3, last: u32) -> Word {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), last]
}
