//! A node's matrix, or its translation, rotation and scale, as Bevy's `Transform`.

use bevy_transform::components::Transform;
use glam::{DMat3, DQuat, DVec3, Mat4, Quat, Vec3, Vec4};

use crate::error::Fallible;
use crate::warnings::Notes;

/// How far from 1 a unit vector's length may be without a warning. Quantizing to 8 bits stays within it.
pub(crate) const UNIT_TOLERANCE: f32 = 0.02;
/// Axes whose cosine is below this are perpendicular but for the rounding of their digits.
const SHEAR_TOLERANCE: f64 = 1e-5;

/// The transforms whose product is the node's, outermost first: two for a shear, otherwise one.
pub(crate) fn of_node(node: &gltf::json::Node, notes: &mut Notes) -> Fallible<Vec<Transform>> {
    let Some(matrix) = node.matrix.map(|columns| Mat4::from_cols_array(&columns)).filter(|&m| m != Mat4::IDENTITY)
    else {
        let translation = node.translation.map_or(Vec3::ZERO, Vec3::from);
        let rotation = node.rotation.map_or(Vec4::W, |rotation| rotation.0.into());
        return Ok(vec![from_parts(translation, rotation, node.scale.map_or(Vec3::ONE, Vec3::from), notes)?]);
    };
    if !matrix.is_finite() {
        return Err("its matrix is not finite".into());
    }
    if node.translation.is_some() || node.rotation.is_some() || node.scale.is_some() {
        notes.add("it has a matrix, so its translation, rotation and scale are ignored");
    }
    if !matrix.row(3).abs_diff_eq(Vec4::W, 1e-5) {
        notes.add("the last row of its matrix is not 0, 0, 0, 1, and is ignored");
    }
    let (axes, inner) = unshear(DMat3::from_mat4(matrix.as_dmat4()));
    let (rotation, scale) = split_perpendicular_axes(axes);
    let outer = from_parts(matrix.w_axis.truncate(), rotation.as_quat().into(), scale.as_vec3(), notes)?;
    let inner = (inner != DQuat::IDENTITY).then(|| Transform::from_rotation(inner.as_quat().normalize()));
    Ok([outer].into_iter().chain(inner).collect())
}

pub(crate) fn from_parts(translation: Vec3, rotation: Vec4, scale: Vec3, notes: &mut Notes) -> Fallible<Transform> {
    if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
        return Err("its translation, rotation or scale is not finite".into());
    }
    if (rotation.length() - 1.0).abs() > UNIT_TOLERANCE {
        notes.add("repaired a rotation that was not a unit quaternion");
    }
    let rotation = rotation.as_dvec4().try_normalize().map_or(Quat::IDENTITY, |unit| Quat::from_vec4(unit.as_vec4()));
    Ok(Transform { translation, rotation, scale })
}

/// Writes `linear` as perpendicular axes times a rotation, by one-sided Jacobi sweeps (Hestenes 1958).
fn unshear(linear: DMat3) -> ([DVec3; 3], DQuat) {
    let mut axes = [linear.x_axis, linear.y_axis, linear.z_axis];
    let mut inner = DQuat::IDENTITY;
    for (first, second, pivot) in [(0, 1, DVec3::Z), (1, 2, DVec3::X), (2, 0, DVec3::Y)].into_iter().cycle().take(48) {
        let (a, b) = (axes[first], axes[second]);
        if a.dot(b).abs() > SHEAR_TOLERANCE * a.length() * b.length() {
            let angle = 0.5 * (2.0 * a.dot(b) / (a.length_squared() - b.length_squared())).atan();
            let (sine, cosine) = angle.sin_cos();
            (axes[first], axes[second]) = (cosine * a + sine * b, cosine * b - sine * a);
            inner = DQuat::from_axis_angle(pivot, -angle) * inner;
        }
    }
    (axes, inner)
}

/// A flattened axis has no direction of its own, so the longer ones decide the rotation.
fn split_perpendicular_axes(axes: [DVec3; 3]) -> (DQuat, DVec3) {
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| axes[b].length().total_cmp(&axes[a].length()));
    let [longest, middle, shortest] = order;
    let mut basis = DVec3::AXES;
    if let Some(first) = axes[longest].try_normalize() {
        let second = axes[middle].normalize_or_zero().reject_from_normalized(first);
        basis[longest] = first;
        basis[middle] = if second.length() > 0.5 { second.normalize() } else { first.any_orthonormal_vector() };
        basis[shortest] = basis[(shortest + 1) % 3].cross(basis[(shortest + 2) % 3]);
    }
    // A mirroring shows as a negative scale on the shortest axis.
    let scale = DVec3::from([0, 1, 2].map(|axis| axes[axis].dot(basis[axis])));
    (DQuat::from_mat3(&DMat3::from_cols(basis[0], basis[1], basis[2])), scale)
}
