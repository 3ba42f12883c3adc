//! Tangents need normals, so a flat-shaded geometry that needs tangents gets a vertex for each corner.

use glam::Vec3;
use sunlit_scene::{AssetError, Geometry, MorphTarget};

pub(crate) fn with_flat_normals(geometry: &Geometry) -> Result<Geometry, AssetError> {
    let triangles = (0..geometry.triangles().len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
    let mut flat =
        Geometry::new(per_corner(geometry, geometry.positions()), triangles.collect())?.with_smooth_normals();
    for uvs in geometry.uv_sets() {
        flat = flat.with_uvs(per_corner(geometry, uvs))?;
    }
    for set in geometry.joint_sets() {
        flat = flat.with_joints(per_corner(geometry, &set.joints), per_corner(geometry, &set.weights))?;
    }
    for target in geometry.sparse_morph_targets() {
        let positions = per_corner(geometry, &target.to_dense(geometry.positions().len()).positions);
        let normals = normal_deltas(&flat, &positions);
        flat = flat.with_morph_target(MorphTarget::new(positions).with_normals(normals))?;
    }
    if geometry.colors().is_empty() { Ok(flat) } else { flat.with_colors(per_corner(geometry, geometry.colors())) }
}

/// An attribute that is absent stays absent.
fn per_corner<T: Copy>(geometry: &Geometry, values: &[T]) -> Vec<T> {
    geometry.triangles().as_flattened().iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect()
}

/// The deltas that keep `flat` flat-shaded once its vertices have moved by `position_deltas`.
fn normal_deltas(flat: &Geometry, position_deltas: &[Vec3]) -> Vec<Vec3> {
    let mut deltas = vec![Vec3::ZERO; position_deltas.len()];
    for first in (0..deltas.len()).step_by(3) {
        if position_deltas[first..first + 3] == [Vec3::ZERO; 3] {
            continue;
        }
        let [a, b, c] = [0, 1, 2].map(|corner| flat.positions()[first + corner] + position_deltas[first + corner]);
        if let Some(normal) = (b - a).cross(c - a).try_normalize() {
            deltas[first..first + 3].fill(normal - flat.normals()[first]);
        }
    }
    deltas
}
