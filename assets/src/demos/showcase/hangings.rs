//! The curtains and the lanterns in the arches.

use std::f32::consts::{FRAC_PI_2, TAU};

use sunlit::AssetError;
use sunlit::prelude::*;

use super::arcade::{SPRING, far_bay, right_bay};
use crate::craft::assembly::Assembly;
use crate::craft::paint::{self, ramp};
use crate::craft::{at, compound, object, shapes};
use crate::motion::Motion;

pub(super) fn spawn(world: &mut World) -> Result<(), AssetError> {
    let indigo = Vec3::new(0.06, 0.13, 0.34);
    let saffron = Vec3::new(0.85, 0.42, 0.03);
    let crimson = Vec3::new(0.5, 0.02, 0.04);
    let curtain = Handle::from(curtain()?);
    for (bay, dye) in [(right_bay(1), indigo), (right_bay(3), crimson), (far_bay(3), indigo), (far_bay(5), saffron)] {
        let cloth = object(curtain.clone(), cloth(dye)?);
        for side in [-1.0, 1.0] {
            world.spawn((cloth.clone(), bay * at(1.2 * side, 0.0, -0.34).with_scale(Vec3::new(-side, 1.0, 1.0))));
        }
    }

    let lantern = lantern()?;
    let lit_bays = [right_bay(0), right_bay(2), far_bay(0), far_bay(2), far_bay(4)];
    for (index, bay) in lit_bays.into_iter().enumerate() {
        // The hook lies on its side, since a swing is about Y.
        let tipped = Quat::from_rotation_x(FRAC_PI_2);
        let hook = bay * at(0.0, SPRING + 1.4, -0.6).with_rotation(tipped);
        let hook = world.spawn(Motion::swing(hook, 2.6 + 0.17 * index as f32, 0.04)).id();
        world.spawn((lantern.clone(), Transform::from_rotation(tipped.inverse()), ChildOf(hook)));
    }
    Ok(())
}

/// Half of a pair, tied back towards X = 0.
fn curtain() -> Result<Geometry, AssetError> {
    shapes::sheet(56, 24, |uv| {
        let width = 1.2 - 0.92 * (uv.y / 0.68).min(1.0).powi(2) + 0.16 * ramp(0.68, 0.9, uv.y);
        let folds = (7.0 * TAU * uv.x + 1.5 * (9.0 * uv.x + 3.0 * uv.y).sin()).sin();
        Vec3::new(uv.x * width, 3.7 - 3.62 * uv.y, 0.05 * folds)
    })
}

fn cloth(dye: Vec3) -> Result<Material, AssetError> {
    let is_trim = |uv: Vec2| (0.88..0.9).contains(&uv.y) || (0.92..0.96).contains(&uv.y) || uv.x > 0.95;
    let weave = paint::color(128, |uv| if is_trim(uv) { Vec3::new(0.8, 0.62, 0.3) } else { dye })?;
    Ok(Material::diffuse(Vec3::ONE).with_texture(TextureSlot::BaseColor, weave).with(|cloth| cloth.double_sided = true))
}

/// It hangs from its origin. The panes are large and dim, which is far less noisy than a flame.
fn lantern() -> Result<(MeshInstance, Materials), AssetError> {
    let mut frame = Assembly::default();
    let cap = [[0.008, 0.0], [0.008, -0.72], [0.04, -0.76], [0.07, -0.85], [0.2, -0.95], [0.0, -0.96]];
    for profile in [&cap[..], &[[0.0, -1.3], [0.18, -1.3], [0.06, -1.38], [0.0, -1.46]]] {
        frame.add(&shapes::lathe(profile, 6)?, Transform::IDENTITY, Vec3::ONE);
    }
    let bar = Geometry::cylinder(0.012, 0.36, 4)?;
    for corner in 0..6 {
        let (sine, cosine) = (TAU * corner as f32 / 6.0).sin_cos();
        frame.add(&bar, at(0.16 * sine, -1.13, 0.16 * cosine), Vec3::ONE);
    }
    Ok(compound([
        (frame.finish()?, Material::metal([0.14, 0.09, 0.05], 0.5)),
        (shapes::lathe(&[[0.155, -0.95], [0.155, -1.3]], 6)?, Material::emissive([5.0, 2.4, 0.6])),
    ]))
}
