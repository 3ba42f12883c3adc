//! The instances that face the camera.

use std::collections::BTreeMap;

use glam::{Affine3A, Mat3A, Vec3A};

use crate::Billboard;

#[derive(Default)]
pub(super) struct Billboards {
    /// By slot, each with its entity's transform when it was last turned.
    pub placed: BTreeMap<u32, (Billboard, Affine3A)>,
    /// The axes of the camera that drew last.
    pub camera: Mat3A,
}

impl Billboards {
    pub fn set(&mut self, slot: u32, billboard: Option<Billboard>) {
        match billboard {
            Some(billboard) => self.placed.insert(slot, (billboard, Affine3A::NAN)),
            None => self.placed.remove(&slot),
        };
    }
}

/// Turns `own` to face the camera, and keeps its position and scale.
pub(super) fn face(billboard: Billboard, own: Affine3A, camera: Mat3A) -> Affine3A {
    let right = camera.x_axis.with_y(0.0).normalize_or(Vec3A::X);
    let axes = if billboard.upright { Mat3A::from_cols(right, Vec3A::Y, right.cross(Vec3A::Y)) } else { camera };
    let Mat3A { x_axis, y_axis, z_axis } = own.matrix3;
    let scale = Mat3A::from_diagonal([x_axis, y_axis, z_axis].map(Vec3A::length).into());
    Affine3A { matrix3: axes * Mat3A::from_rotation_z(billboard.roll) * scale, ..own }
}
