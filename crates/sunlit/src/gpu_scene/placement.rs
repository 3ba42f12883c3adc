//! Checks that a transform is valid for every tracer.

use glam::{Affine3A, Vec3A};
use sunlit_accel::Pose;

use crate::Geometry;
use crate::changes::WorldPose;

/// The properties of a valid transform.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub is_mirrored: bool,
    /// The square of its greatest scale.
    pub scale_squared: f32,
}

/// Checks the transform of a shape that extends `reach` from its origin. The error says why it cannot be drawn.
#[inline]
pub(super) fn check(transform: &Affine3A, reach: f32) -> Result<Placement, &'static str> {
    let rows = transform.matrix3.transpose();
    let squares = rows.x_axis * rows.x_axis + rows.y_axis * rows.y_axis + rows.z_axis * rows.z_axis;
    let scales = Vec3A::sqrt(squares);
    let volume = transform.matrix3.determinant();
    let limit = Vec3A::splat(Geometry::MAX_COORDINATE);
    if !((transform.translation.abs() + scales * reach).cmple(limit) & scales.cmple(limit)).all() {
        return Err(if transform.is_finite() {
            "it reaches further than 1e12 from the origin"
        } else {
            "its transform or its pose is not finite"
        });
    }
    // Under a parent with a scale of 0, rounding leaves the determinant slightly above 0.
    if scales.cmplt(Vec3A::splat(1e-12)).any() || volume.abs() <= 2e-7 * scales.element_product() {
        return Err("its scale is 0 along an axis");
    }
    Ok(Placement { is_mirrored: volume < 0.0, scale_squared: squares.max_element() })
}

/// Splits a world-space pose into an instance transform and an object-space pose.
///
/// A skin's object space follows its first joint. That way walking and turning do not degrade its BVH, its vertices
/// stay precise far from the origin, and a mirrored character keeps its winding.
pub(super) fn split(WorldPose { transform, mut joints, weights }: WorldPose) -> (Affine3A, Pose) {
    let transform = match joints.first() {
        None => transform,
        Some(first) if is_well_conditioned(first) => *first,
        Some(first) => Affine3A::from_translation(first.translation.into()),
    };
    let inverse = transform.matrix3.inverse();
    for joint in &mut joints {
        let translation = inverse * (joint.translation - transform.translation);
        *joint = Affine3A { matrix3: inverse * joint.matrix3, translation };
    }
    (transform, Pose { joints, weights, displacement: None })
}

/// Whether inverting it loses little precision.
fn is_well_conditioned(transform: &Affine3A) -> bool {
    let volume = transform.matrix3.determinant().abs();
    check(transform, 0.0).is_ok_and(|placement| volume > 0.01 * placement.scale_squared.powf(1.5))
}
