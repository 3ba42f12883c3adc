//! The houses, the gate and the paving.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{AssetError, TextureBinding, glam};

use crate::craft::assembly::Assembly;
use crate::craft::noise::{self, Random};
use crate::craft::{at, object, paint, shapes};

/// From the middle of the street to the houses, in metres.
pub(super) const HALF_WIDTH: f32 = 2.9;
const GATE_Z: f32 = -22.0;
const TIMBER: Vec3 = Vec3::new(0.1, 0.06, 0.035);

/// Rounded stones in staggered courses: each point's height from 0 to 1, and its stone's shade.
fn stones(uv: Vec2, [columns, rows]: [u32; 2], joint: f32) -> (f32, f32) {
    let row = (uv.y * rows as f32) as u32;
    let across = uv.x * columns as f32 + 0.5 * (row % 2) as f32 + 0.3 * noise::cell_value(99, row);
    let inside = Vec2::new(across.fract(), (uv.y * rows as f32).fract());
    let margin = (0.5 - (inside - 0.5).abs()) * Vec2::new(rows as f32 / columns as f32, 1.0);
    let height = paint::ramp(0.0, joint, margin.x) * paint::ramp(0.0, joint, margin.y);
    (height * (0.75 + 0.25 * noise::mottled(uv, 16)), noise::cell_value(across as u32 % columns, row))
}

/// Its texture covers two metres.
fn masonry(courses: [u32; 2], joint: f32, roughness: f32) -> Result<Material, AssetError> {
    let tiled =
        |texture: Texture| TextureBinding::from(texture).with_transform(glam::Affine2::from_scale(Vec2::splat(0.5)));
    let color = paint::color(512, |uv| {
        let (height, shade) = stones(uv, courses, joint);
        Vec3::splat((0.3 + 0.7 * height) * (0.55 + 0.45 * shade))
    })?;
    let normals = paint::normals(512, |uv| 0.03 * joint * stones(uv, courses, joint).0)?;
    let stone = Material::plastic(Vec3::ONE, roughness).with_texture(TextureSlot::BaseColor, tiled(color));
    Ok(stone.with_texture(TextureSlot::Normal, tiled(normals)))
}

pub(super) fn spawn(world: &mut World) -> Result<(), AssetError> {
    let (mut paving, mut walls, mut wood) = (Assembly::default(), Assembly::default(), Assembly::default());
    let mut dark_panes = Assembly::default();
    let lit_pane = object(Geometry::quad(0.9, 0.9)?, Material::emissive([0.9, 0.5, 0.16]));
    paving.block([-30.0, -0.5, -60.0], [30.0, 0.0, 20.0], Vec3::new(0.3, 0.29, 0.28));

    let mut random = Random(5);
    for side in [-1.0, 1.0] {
        // Its corners count outwards from the house fronts.
        let block = |parts: &mut Assembly, low: [f32; 3], high: [f32; 3], tint: Vec3| {
            let [first, second] = [low[0], high[0]].map(|depth| side * (HALF_WIDTH + depth));
            parts.block([first.min(second), low[1], low[2]], [first.max(second), high[1], high[2]], tint);
        };
        for house in 0..6 {
            let (start, height) = (GATE_Z + 5.0 * house as f32, random.between(4.9, 6.6));
            let tint = Vec3::new(0.5, 0.4, 0.34).lerp(Vec3::new(0.48, 0.5, 0.52), random.between(0.0, 1.0));
            block(&mut walls, [0.0, 0.0, start], [5.0, height, start + 5.0], tint);
            block(&mut wood, [-0.45, height, start - 0.1], [5.0, height + 0.16, start + 5.1], TIMBER);
            block(&mut wood, [-0.08, 3.25, start], [0.0, 3.42, start + 5.0], TIMBER);
            block(&mut wood, [-0.1, 0.0, start], [0.0, height, start + 0.2], TIMBER);
            if house % 2 == 0 {
                block(&mut wood, [-0.05, 0.0, start + 0.7], [0.0, 2.1, start + 1.7], 1.8 * TIMBER);
            }
            for z in [start + 0.9, start + 3.2] {
                if random.between(0.0, 1.0) < 0.35 {
                    world.spawn((
                        lit_pane.clone(),
                        at(side * (HALF_WIDTH - 0.02), 4.15, z + 0.45).looking_to(side * Vec3::X, Vec3::Y),
                    ));
                } else {
                    block(&mut dark_panes, [-0.02, 3.7, z], [0.0, 4.6, z + 0.9], Vec3::ONE);
                }
                for bar in [0.0, 0.45, 0.9] {
                    block(&mut wood, [-0.07, 3.67, z + bar - 0.03], [0.0, 4.63, z + bar + 0.03], TIMBER);
                    block(&mut wood, [-0.06, 3.67 + bar, z], [0.0, 3.73 + bar, z + 0.9], TIMBER);
                }
            }
        }
    }
    add_gate(&mut walls);
    let barrel =
        shapes::lathe(&[[0.0, 0.85], [0.27, 0.85], [0.32, 0.62], [0.33, 0.42], [0.32, 0.22], [0.27, 0.0]], 16)?;
    for (x, z) in [(-1.6, -11.0), (-2.45, -10.6), (2.45, 0.2), (2.4, -10.5)] {
        wood.add(&barrel, at(x, 0.0, z), 2.4 * TIMBER);
    }

    world.spawn(object(paving.finish()?, masonry([9, 12], 0.3, 0.42)?));
    world.spawn(object(walls.finish()?, masonry([7, 18], 0.12, 0.85)?));
    world.spawn(object(wood.finish()?, Material::plastic(Vec3::ONE, 0.7)));
    world.spawn(object(dark_panes.finish()?, Material::plastic([0.01; 3], 0.15)));
    Ok(())
}

/// A wall with a round arch, which closes the street.
fn add_gate(walls: &mut Assembly) {
    const RADIUS: f32 = 1.6;
    const SEGMENTS: u32 = 16;
    let (depth, top, tint) = ([GATE_Z - 1.0, GATE_Z], 6.0, Vec3::splat(0.5));
    walls.block([-HALF_WIDTH, 0.0, depth[0]], [-RADIUS, top, depth[1]], tint);
    walls.block([RADIUS, 0.0, depth[0]], [HALF_WIDTH, top, depth[1]], tint);
    for segment in 0..SEGMENTS {
        let [right, left] = [segment, segment + 1]
            .map(|edge| RADIUS * Vec2::from_angle(PI * edge as f32 / SEGMENTS as f32) + 2.6 * Vec2::Y);
        walls.prism(&[left, right, right.with_y(top), left.with_y(top)], depth, tint);
    }
    for x in [-2.6, -1.5, -0.4, 0.7, 1.8] {
        walls.block([x, top, depth[0]], [x + 0.7, top + 0.6, depth[1]], tint);
    }
}
