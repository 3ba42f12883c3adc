//! The paving, and the pool with its lilies.

use std::f32::consts::TAU;

use sunlit::glam::Affine2;
use sunlit::prelude::*;
use sunlit::{AssetError, TextureBinding};

use super::surfaces::{LIMESTONE, Surfaces};
use crate::craft::assembly::Assembly;
use crate::craft::foliage::GREENS;
use crate::craft::noise::{Random, smooth};
use crate::craft::{at, compound, object, paint, shapes};

/// The corners of the water, in X and Z.
const LOW: Vec2 = Vec2::new(-2.6, -3.0);
const HIGH: Vec2 = Vec2::new(2.0, 4.8);
const WATER_LEVEL: f32 = 0.1;

pub(super) fn spawn(world: &mut World, surfaces: &Surfaces) -> Result<(), AssetError> {
    let mut paving = Assembly::default();
    let mut lining = Assembly::default();
    paving.block([-40.0, -0.2, -40.0], [40.0, 0.0, 40.0], Vec3::ONE);
    for (low, high) in edges(0.0, 0.3) {
        lining.block([low.x, 0.0, low.y], [high.x, 0.18, high.y], Vec3::ONE);
    }
    world.spawn(compound([
        (paving.finish()?, surfaces.paving.clone()),
        (lining.finish()?, surfaces.mosaic.clone()),
        (coping()?, surfaces.masonry.clone()),
    ]));

    let size = HIGH - LOW;
    let centre = LOW.midpoint(HIGH);
    let ripples = TextureBinding::from(paint::normals(128, |uv| 0.0008 * smooth(uv, 8))?);
    // Part metal, so that it mirrors the arcade more strongly than real water does from this height.
    let water = Material::metal([0.32, 0.5, 0.5], 0.0)
        .with(|water| water.metallic = 0.88)
        .with_texture(TextureSlot::Normal, ripples.with_transform(Affine2::from_scale(size / 2.5)));
    world.spawn((object(Geometry::plane(size.x, size.y)?, water), at(centre.x, WATER_LEVEL, centre.y)));
    world.spawn(object(lilies()?, Material::plastic(Vec3::ONE, 0.5).with(|lily| lily.double_sided = true)));
    Ok(())
}

/// The four rectangles of a frame between two distances from the water.
fn edges(inner: f32, outer: f32) -> [(Vec2, Vec2); 4] {
    let low = LOW - inner;
    let high = HIGH + inner;
    let far_low = LOW - outer;
    let far_high = HIGH + outer;
    [
        (far_low, far_high.with_y(low.y)),
        (far_low.with_y(high.y), far_high),
        (low.with_x(far_low.x), high.with_x(low.x)),
        (low.with_x(high.x), high.with_x(far_high.x)),
    ]
}

fn coping() -> Result<Geometry, AssetError> {
    let mut slabs = Assembly::default();
    let mut random = Random(5);
    for (low, high) in edges(-0.03, 0.34) {
        let size = high - low;
        let count = (size.max_element() / 0.7).round();
        let step = if size.x > size.y { Vec2::X } else { Vec2::Y } * size / count;
        for slab in 0..count as u32 {
            let from = low + step * slab as f32 + 0.004;
            let to = high - step * (count - 1.0 - slab as f32) - 0.004;
            slabs.block([from.x, 0.18, from.y], [to.x, 0.24, to.y], LIMESTONE * random.between(0.85, 1.05));
        }
    }
    slabs.finish()
}

fn lilies() -> Result<Geometry, AssetError> {
    let mut lilies = Assembly::default();
    let mut random = Random(8);
    let pad = shapes::sheet(20, 1, |uv| Quat::from_rotation_y(5.9 * uv.x) * Vec3::Z * (0.02 + 0.98 * uv.y))?;
    let petal = shapes::sheet(2, 4, |uv| {
        Vec3::new(0.18 * (uv.x - 0.5) * (0.03 + uv.y - uv.y * uv.y), 0.05 * uv.y * uv.y, 0.09 * uv.y)
    })?;
    for patch in [Vec2::new(-1.9, 2.3), Vec2::new(0.7, 3.6), Vec2::new(-1.7, -1.2)] {
        for index in 0..11 {
            // A sunflower's spiral keeps the pads apart.
            let spot = patch + Vec2::from_angle(2.4 * index as f32) * 0.17 * (index as f32).sqrt();
            let place = at(spot.x, WATER_LEVEL + random.between(0.003, 0.01), spot.y)
                .with_rotation(Quat::from_rotation_y(random.between(0.0, TAU)));
            let green = GREENS[0].lerp(GREENS[1], random.between(0.3, 1.0));
            lilies.add(&pad, place.with_scale(Vec3::splat(random.between(0.07, 0.14))), green);
            for turn in (0..24).filter(|_| index % 7 == 1).map(|petal| petal as f32) {
                let opening = Quat::from_rotation_y(2.4 * turn) * Quat::from_rotation_x(-0.04 * turn);
                lilies.add(&petal, place.with_rotation(opening), Vec3::new(0.92, 0.75 - 0.02 * turn, 0.72));
            }
        }
    }
    lilies.finish()
}
