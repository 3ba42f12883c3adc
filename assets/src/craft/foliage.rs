//! Plants, made of cards with a sprig of leaves cut out of each.

use std::f32::consts::{PI, TAU};

use sunlit::AssetError;
use sunlit::prelude::*;

use super::assembly::Assembly;
use super::noise::Random;
use super::{at, compound, paint, shapes};

/// The darkest and the lightest colour of a plant.
pub(crate) type Shades = [Vec3; 2];

pub(crate) const GREENS: Shades = [Vec3::new(0.04, 0.13, 0.02), Vec3::new(0.24, 0.38, 0.05)];

/// Cards, gathered clump by clump.
pub(crate) struct Foliage {
    cards: Assembly,
    card: Geometry,
    random: Random,
}

impl Foliage {
    pub(crate) fn new(card_size: f32, seed: u32) -> Result<Self, AssetError> {
        Ok(Self { cards: Assembly::default(), card: Geometry::quad(card_size, card_size)?, random: Random(seed) })
    }

    /// Scatters cards through the outer part of a ball. They lean outwards, so that it has a lit and a shaded side.
    pub(crate) fn clump(&mut self, centre: Vec3, radius: f32, cards: u32, [dark, light]: Shades) {
        for _ in 0..cards {
            let outward = self.random.direction();
            let facing = (outward + 0.4 * Vec3::Y + 0.9 * self.random.direction()).normalize_or(Vec3::Y);
            let turn = Quat::from_rotation_arc(Vec3::Z, facing) * Quat::from_rotation_z(self.random.between(0.0, TAU));
            let place = Transform::from_translation(centre + outward * radius * self.random.between(0.55, 1.0));
            self.cards.add(&self.card, place.with_rotation(turn), dark.lerp(light, self.random.between(0.0, 1.0)));
        }
    }

    pub(crate) fn finish(self) -> Result<(Geometry, Material), AssetError> {
        let leaves = Material::plastic(Vec3::ONE, 0.55)
            .with_texture(TextureSlot::BaseColor, paint::color_and_alpha(64, sprig)?)
            .with(|leaves| (leaves.alpha_mode, leaves.double_sided) = (AlphaMode::Mask(0.5), true));
        Ok((self.cards.finish()?, leaves))
    }
}

/// Five pale leaves around a point, to be tinted by vertex colour.
fn sprig(uv: Vec2) -> Vec4 {
    let offset = 2.0 * uv - 1.0;
    let sector = TAU / 5.0;
    let leaf = Vec2::from_angle(-(offset.to_angle() / sector).round() * sector).rotate(offset);
    let half_width = 0.21 * (PI * (leaf.x - 0.1) / 0.88).sin();
    let vein = paint::ramp(0.04, 0.0, leaf.y.abs());
    Vec3::splat(0.7 + 0.15 * leaf.x + 0.15 * vein).extend(paint::ramp(-0.03, 0.03, half_width - leaf.y.abs()))
}

/// A tree about 3 m tall with a round crown, which bears this many oranges.
pub(crate) fn tree(seed: u32, oranges: u32) -> Result<(MeshInstance, Materials), AssetError> {
    let bark = Vec3::new(0.16, 0.1, 0.06);
    let fork = Vec3::Y * 1.35;
    let crown = Vec3::Y * 2.25;
    let mut solid = Assembly::default();
    let mut foliage = Foliage::new(0.24, seed)?;
    let mut random = Random(!seed);
    solid.add(&shapes::lathe(&[[0.0, 1.45], [0.05, 1.4], [0.06, 0.3], [0.1, 0.0]], 10)?, at(0.0, 0.0, 0.0), bark);
    let bough = shapes::lathe(&[[0.008, 1.0], [0.03, 0.0]], 6)?;
    for _ in 0..20 {
        let reach = crown + random.direction() * Vec3::new(0.7, 0.55, 0.7) - fork;
        let turn = Quat::from_rotation_arc(Vec3::Y, reach.normalize());
        solid.add(
            &bough,
            Transform { translation: fork, rotation: turn, scale: Vec3::ONE.with_y(reach.length()) },
            bark,
        );
        foliage.clump(fork + reach, random.between(0.25, 0.4), 65, GREENS);
    }
    let orange = Geometry::uv_sphere(0.05, 10)?;
    for _ in 0..oranges {
        let place = Transform::from_translation(crown + random.direction() * Vec3::new(0.88, 0.7, 0.88));
        solid.add(&orange, place, Vec3::new(0.9, 0.3, 0.01));
    }
    Ok(compound([(solid.finish()?, Material::plastic(Vec3::ONE, 0.6)), foliage.finish()?]))
}

/// A slim, dark tree about 10 m tall.
pub(crate) fn cypress() -> Result<(MeshInstance, Materials), AssetError> {
    let shades = [Vec3::new(0.02, 0.06, 0.02), Vec3::new(0.09, 0.17, 0.04)];
    let mut foliage = Foliage::new(0.42, 3)?;
    for step in 0..40 {
        let rise = step as f32 / 40.0;
        let radius = 0.95 * (PI * (0.2 + 0.8 * rise)).sin().powf(0.8);
        foliage.clump(Vec3::Y * (0.8 + 9.2 * rise), radius, 6 + (70.0 * radius) as u32, shades);
    }
    // A solid core stops most rays early.
    let core = shapes::lathe(&[[0.0, 9.6], [0.4, 7.0], [0.6, 3.5], [0.3, 0.0]], 8)?;
    Ok(compound([(core, Material::diffuse(shades[0])), foliage.finish()?]))
}
