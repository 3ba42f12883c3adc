//! A domed belfry behind the far gallery, for the skyline.

use std::f32::consts::{FRAC_PI_2, PI};

use sunlit::AssetError;
use sunlit::prelude::*;

use super::surfaces::{BRICK, LIMESTONE, PLASTER, Surfaces, TURQUOISE};
use crate::craft::assembly::Assembly;
use crate::craft::{at, compound, shapes};

pub(super) fn spawn(world: &mut World, surfaces: &Surfaces) -> Result<(), AssetError> {
    let mut masonry = Assembly::default();
    let storeys =
        [(1.7, 0.0, 8.6, PLASTER), (1.74, 8.2, 8.4, BRICK), (1.85, 8.6, 8.8, LIMESTONE), (1.8, 10.9, 11.1, LIMESTONE)];
    for (half, bottom, top, tint) in storeys {
        masonry.block([-half, bottom, -half], [half, top, half], tint);
    }
    let wall = belfry_wall()?;
    for side in 0..4 {
        masonry.add(&wall, Transform::from_rotation(Quat::from_rotation_y(FRAC_PI_2 * side as f32)), PLASTER);
    }
    let finial = [[0.0, 13.5], [0.04, 13.0], [0.13, 12.9], [0.05, 12.75]];
    let curve =
        (1..=12).map(|step| (0.145 * step as f32).sin_cos()).map(|(sine, cosine)| [1.5 * sine, 11.3 + 1.4 * cosine]);
    let dome = shapes::lathe(&finial.into_iter().chain(curve).collect::<Vec<_>>(), 32)?;
    let tower = compound([(masonry.finish()?, surfaces.masonry.clone()), (dome, Material::plastic(TURQUOISE, 0.35))]);
    world.spawn((tower, at(0.8, 0.0, -20.0)));
    Ok(())
}

/// Two open arches between piers.
fn belfry_wall() -> Result<Geometry, AssetError> {
    let mut wall = Assembly::default();
    let faces = [1.3, 1.6];
    for [left, right] in [[-1.3, -1.1], [-0.1, 0.1], [1.1, 1.6]] {
        wall.block([left, 8.8, faces[0]], [right, 10.9, faces[1]], Vec3::ONE);
    }
    for centre in [Vec2::new(-0.6, 10.1), Vec2::new(0.6, 10.1)] {
        for step in 0..8 {
            let [right, left] = [step, step + 1].map(|edge| centre + 0.5 * Vec2::from_angle(PI * edge as f32 / 8.0));
            wall.prism(&[left, right, right.with_y(10.9), left.with_y(10.9)], faces, Vec3::ONE);
        }
    }
    wall.finish()
}
