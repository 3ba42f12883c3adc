//! Two galleries that meet at a corner, made of instances of one bay.
//!
//! A bay is centred on X and faces +Z, with its column on the left.

use std::f32::consts::{FRAC_PI_2, PI};

use sunlit::AssetError;
use sunlit::prelude::*;

use super::surfaces::{BRICK, LIMESTONE, PLASTER, Surfaces, TIMBER};
use crate::craft::assembly::Assembly;
use crate::craft::noise::Random;
use crate::craft::{at, compound, shapes};

const HALF_BAY: f32 = 1.3;
const DEPTH: f32 = 2.0 * HALF_BAY;
/// The height at which the arches start.
pub(super) const SPRING: f32 = 2.4;
pub(super) const EAVES: f32 = 4.4;
const CORNER: Vec3 = Vec3::new(6.5, 0.0, -6.5);
const BAYS: i32 = 6;

/// The place of a bay in the far gallery, counted from the corner.
pub(super) fn far_bay(index: i32) -> Transform {
    Transform::from_translation(CORNER - Vec3::X * HALF_BAY * (2 * index + 1) as f32)
}

/// The place of a bay in the gallery on the right, counted from the corner.
pub(super) fn right_bay(index: i32) -> Transform {
    Transform::from_translation(CORNER + Vec3::Z * HALF_BAY * (2 * index + 1) as f32)
        .with_rotation(Quat::from_rotation_y(-FRAC_PI_2))
}

pub(super) fn spawn(world: &mut World, surfaces: &Surfaces) -> Result<(), AssetError> {
    let mut masonry = Assembly::default();
    let mut mosaic = Assembly::default();
    let mut random = Random(1);
    column(&mut masonry)?;
    arch(&mut masonry, &mut random);
    roof(&mut masonry, &mut random)?;
    back_wall(&mut masonry);
    mosaic.block([-HALF_BAY, 3.9, -0.2], [HALF_BAY, 4.225, 0.21], Vec3::ONE);
    mosaic.block([-HALF_BAY, 0.0, -DEPTH - 0.1], [HALF_BAY, 0.975, 0.02 - DEPTH], Vec3::ONE);
    let bay = compound([(masonry.finish()?, surfaces.masonry.clone()), (mosaic.finish()?, surfaces.mosaic.clone())]);

    // Each gallery runs on through the corner. The nudge keeps their faces there from coinciding.
    for index in -1..BAYS {
        world.spawn((bay.clone(), far_bay(index)));
        world.spawn((bay.clone(), at(0.002, 0.002, 0.002) * right_bay(index)));
    }
    Ok(())
}

fn column(masonry: &mut Assembly) -> Result<(), AssetError> {
    let capital = [[0.25, 2.28], [0.24, 2.2], [0.18, 2.1], [0.135, 1.98], [0.165, 1.96], [0.165, 1.93]];
    let shaft = [[0.12, 1.91], [0.14, 1.1], [0.145, 0.46]];
    let base = [[0.19, 0.43], [0.19, 0.39], [0.17, 0.36], [0.23, 0.32], [0.24, 0.28], [0.22, 0.24]];
    let marble = Vec3::new(0.85, 0.8, 0.7);
    masonry.add(&shapes::lathe(&[&capital[..], &shaft, &base].concat(), 24)?, at(-HALF_BAY, 0.0, 0.0), marble);
    for [bottom, top] in [[0.0, 0.24], [2.28, SPRING]] {
        masonry.block([-HALF_BAY - 0.29, bottom, -0.29], [-HALF_BAY + 0.29, top, 0.29], LIMESTONE);
    }
    Ok(())
}

/// Wedges of stone and brick in turn, and the wall that they carry.
fn arch(masonry: &mut Assembly, random: &mut Random) {
    const WEDGES: u32 = 17;
    let rim = |radius: f32, wedge: f32| {
        let point = radius * Vec2::from_angle(PI * wedge / WEDGES as f32);
        Vec2::new(point.x.clamp(-HALF_BAY, HALF_BAY), SPRING + point.y)
    };
    for wedge in 0..WEDGES {
        let from = wedge as f32;
        let to = wedge as f32 + 1.0;
        let outline = [rim(1.05, from + 0.015), rim(1.38, from + 0.015), rim(1.38, to - 0.015), rim(1.05, to - 0.015)];
        let tint = if wedge % 2 == 0 { LIMESTONE } else { BRICK };
        let proud = random.between(0.23, 0.245);
        masonry.prism(&outline, [-proud, proud], tint * random.between(0.85, 1.05));
        let right = rim(1.07, from);
        let left = rim(1.07, to);
        masonry.prism(&[left, right, right.with_y(3.9), left.with_y(3.9)], [-0.2, 0.2], PLASTER);
    }
    for [left, right] in [[-HALF_BAY, -1.07], [1.07, HALF_BAY]] {
        masonry.block([left, SPRING, -0.2], [right, 3.9, 0.2], PLASTER);
    }
    masonry.block([-HALF_BAY, 3.84, -0.21], [HALF_BAY, 3.91, 0.26], LIMESTONE);
    masonry.block([-HALF_BAY, 4.215, -0.21], [HALF_BAY, EAVES, 0.27], LIMESTONE);
}

fn roof(masonry: &mut Assembly, random: &mut Random) -> Result<(), AssetError> {
    masonry.block([-HALF_BAY, EAVES, -DEPTH - 0.3], [HALF_BAY, EAVES + 0.05, 0.55], 0.8 * PLASTER);
    let tile = shapes::lathe(&[[0.0, 0.5], [0.105, 0.5], [0.085, 0.0]], 8)?;
    let downhill = Vec3::new(0.0, -0.4, 1.0).normalize();
    for row in 0..13 {
        let x = 0.2 * (row as f32 + 0.5) - HALF_BAY;
        if row % 2 == 0 {
            masonry.block([x - 0.045, EAVES - 0.11, -DEPTH], [x + 0.045, EAVES, 0.48], TIMBER);
        }
        for course in 1..=8 {
            let start = Vec3::new(x, EAVES + 0.1, 0.62) - downhill * (0.45 * course as f32 + 0.05);
            let place = Transform::from_translation(start).with_rotation(Quat::from_rotation_arc(Vec3::Y, downhill));
            masonry.add(&tile, place, BRICK.lerp(Vec3::new(0.66, 0.34, 0.16), random.between(-0.2, 1.0)));
        }
    }
    Ok(())
}

/// A red wall with a shuttered window. Its colour is what warms the light in the gallery.
fn back_wall(masonry: &mut Assembly) {
    masonry.block([-HALF_BAY, 0.0, -DEPTH - 0.3], [HALF_BAY, EAVES, -DEPTH], Vec3::new(0.66, 0.29, 0.17));
    masonry.block([-HALF_BAY, 0.975, -DEPTH], [HALF_BAY, 1.04, 0.05 - DEPTH], LIMESTONE);
    let arched = |radius: f32, sill: f32| {
        let top = (0..=12).map(|step| radius * Vec2::from_angle(PI * step as f32 / 12.0) + 2.4 * Vec2::Y);
        top.chain([Vec2::new(-radius, sill), Vec2::new(radius, sill)]).collect::<Vec<_>>()
    };
    masonry.prism(&arched(0.46, 1.4), [-DEPTH, 0.04 - DEPTH], LIMESTONE);
    masonry.prism(&arched(0.36, 1.5), [-DEPTH, 0.045 - DEPTH], 0.2 * TIMBER);
    for slat in 0..10 {
        let bottom = 1.52 + 0.09 * slat as f32;
        for [left, right] in [[-0.35, -0.015], [0.015, 0.35]] {
            masonry.block([left, bottom, -DEPTH], [right, bottom + 0.065, 0.07 - DEPTH], Vec3::new(0.04, 0.2, 0.2));
        }
    }
}
