//! The decals: puddles, a glowing sigil, a painted arrow and shot holes.

use std::f32::consts::TAU;

use sunlit::prelude::*;
use sunlit::{AssetError, Decal};

use super::street::HALF_WIDTH;
use crate::craft::noise::{self, Random};
use crate::craft::{at, paint};

fn stencil(material: Material, alpha: impl Fn(Vec2, Vec2) -> f32) -> Result<Material, AssetError> {
    let texture = paint::color_and_alpha(256, |uv| Vec3::ONE.extend(alpha(uv, 2.0 * uv - 1.0)))?;
    Ok(material.with_texture(TextureSlot::BaseColor, texture).with(|material| material.alpha_mode = AlphaMode::Blend))
}

pub(super) fn spawn(world: &mut World) -> Result<(), AssetError> {
    let on_ground =
        |x: f32, z: f32, turn: f32| at(x, 0.0, z).looking_to(Vec3::NEG_Y, Quat::from_rotation_y(turn) * Vec3::NEG_Z);
    let on_wall = |side: f32, y: f32, z: f32| at(side * HALF_WIDTH, y, z).looking_to(side * Vec3::X, Vec3::Y);

    // Water darkens the stones, and levels them.
    let water = Material::plastic(Vec3::ZERO, 0.0).with_texture(TextureSlot::Normal, paint::normals(1, |_| 0.0)?);
    let water = Handle::new(stencil(water, |uv, offset| {
        paint::ramp(0.8, 0.68, offset.length() + 0.7 * (noise::mottled(uv, 3) - 0.4))
    })?);
    for (x, z, turn) in [(-0.5, 0.2, 0.3), (1.0, -2.2, 2.8), (-0.6, -5.5, 0.0), (0.4, -11.0, 3.3)] {
        let puddle =
            Decal::new(water.clone(), [3.2, 4.6, 0.2]).with(|puddle| (puddle.color_opacity, puddle.order) = (0.6, 1));
        world.spawn((puddle, on_ground(x, z, turn)));
    }

    let worn = |uv: Vec2| paint::ramp(0.3, 0.45, noise::mottled(uv, 10));
    let arrow = stencil(Material::plastic([0.8, 0.7, 0.3], 0.6), |uv, offset| {
        let half_width = if offset.y < -0.1 { 0.9 + offset.y } else { 0.25 };
        worn(uv) * paint::ramp(0.02, -0.02, (offset.x.abs() - half_width).max(offset.y - 0.9))
    })?;
    world.spawn((Decal::new(arrow, [0.8, 1.3, 0.2]), on_ground(-1.9, -2.6, 0.0)));

    let glow = Material::diffuse([0.1, 0.5, 0.4]).with(|glow| glow.emission = Vec3::new(0.02, 0.7, 0.45));
    let sigil = stencil(glow, |uv, offset| {
        let triangle =
            (0..3).map(|side| offset.dot(Vec2::from_angle(TAU * (side as f32 / 3.0 + 0.25)))).fold(0.0, f32::max);
        let nearest = [offset.length() - 0.85, triangle - 0.42, offset.length() - 0.2]
            .map(f32::abs)
            .into_iter()
            .fold(1.0, f32::min);
        worn(uv) * paint::ramp(0.05, 0.03, nearest)
    })?;
    world.spawn((Decal::new(sigil, [1.3, 1.3, 0.3]), on_wall(-1.0, 1.45, -3.6)));

    let crater = paint::normals(64, |uv| -0.2 * paint::ramp(0.45, 0.0, uv.distance(Vec2::splat(0.5))))?;
    let hole = Material::diffuse([0.03; 3]).with_texture(TextureSlot::Normal, crater);
    let hole = Handle::new(stencil(hole, |uv, offset| {
        paint::ramp(0.9, 0.3, offset.length() + 0.6 * (noise::smooth(uv, 7) - 0.5))
    })?);
    let mut random = Random(2);
    for _ in 0..14 {
        world.spawn((
            Decal::new(hole.clone(), [0.13, 0.13, 0.1]),
            on_wall(-1.0, random.between(0.9, 2.0), random.between(-2.6, -2.1)),
        ));
    }
    Ok(())
}
