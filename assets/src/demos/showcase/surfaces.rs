//! The courtyard's materials.

use std::f32::consts::FRAC_1_SQRT_2;

use sunlit::glam::Affine2;
use sunlit::prelude::*;
use sunlit::{AssetError, TextureBinding};

use crate::craft::noise::{cell_value, mottled, smooth};
use crate::craft::paint::{self, ramp};

pub(super) const LIMESTONE: Vec3 = Vec3::new(0.8, 0.69, 0.53);
pub(super) const PLASTER: Vec3 = Vec3::new(0.82, 0.62, 0.4);
pub(super) const BRICK: Vec3 = Vec3::new(0.52, 0.16, 0.08);
pub(super) const TIMBER: Vec3 = Vec3::new(0.17, 0.08, 0.035);
pub(super) const TURQUOISE: Vec3 = Vec3::new(0.02, 0.33, 0.36);
const COBALT: Vec3 = Vec3::new(0.015, 0.06, 0.28);

/// Materials for geometry whose UVs are in metres.
pub(super) struct Surfaces {
    /// Nearly white, to be tinted by vertex colour.
    pub(super) masonry: Material,
    pub(super) paving: Material,
    pub(super) mosaic: Material,
}

impl Surfaces {
    pub(super) fn new() -> Result<Self, AssetError> {
        Ok(Self { masonry: masonry()?, paving: paving()?, mosaic: mosaic()? })
    }
}

fn repeated_every(metres: f32, texture: Texture) -> TextureBinding {
    TextureBinding::from(texture).with_transform(Affine2::from_scale(Vec2::splat(metres.recip())))
}

fn masonry() -> Result<Material, AssetError> {
    let stains = paint::color(256, |uv| Vec3::new(0.8, 0.76, 0.7).lerp(Vec3::ONE, ramp(0.15, 0.7, mottled(uv, 6))))?;
    Ok(Material::diffuse(Vec3::ONE)
        .with_texture(TextureSlot::BaseColor, repeated_every(2.6, stains))
        .with_texture(TextureSlot::Normal, repeated_every(1.3, paint::normals(256, |uv| 0.004 * mottled(uv, 10))?)))
}

/// A point on a floor of clay octagons, with a small glazed square at each corner.
struct Paver {
    is_glazed: bool,
    /// 0 in a joint, 1 on a tile.
    height: f32,
    /// From 0 to 1, the same all over one tile.
    firing: f32,
}

impl Paver {
    const ACROSS: f32 = 6.0;

    fn at(uv: Vec2) -> Self {
        let grid = uv * Self::ACROSS;
        let offset = (grid.fract() - 0.5).abs();
        let past_corner = (offset.element_sum() - 0.8) * FRAC_1_SQRT_2;
        let is_glazed = past_corner > 0.0;
        let to_joint = if is_glazed { past_corner } else { (0.5 - offset.max_element()).min(-past_corner) };
        Self { is_glazed, height: ramp(0.004, 0.026, to_joint), firing: cell_value(grid.x as u32, grid.y as u32) }
    }
}

fn paving() -> Result<Material, AssetError> {
    let color = paint::color(512, |uv| {
        let paver = Paver::at(uv);
        let clay = Vec3::new(0.56, 0.3, 0.17).lerp(Vec3::new(0.72, 0.52, 0.34), paver.firing);
        let tile = if paver.is_glazed { 0.7 * TURQUOISE } else { clay * (0.75 + 0.45 * mottled(uv, 12)) };
        Vec3::new(0.3, 0.24, 0.18).lerp(tile, paver.height)
    })?;
    let roughness = paint::data(256, |uv| {
        let paver = Paver::at(uv);
        let tile = if paver.is_glazed { 0.3 } else { 0.4 + 0.25 * smooth(uv, 20) };
        Vec4::ONE.with_y(1.0 + (tile - 1.0) * paver.height)
    })?;
    let normals = paint::normals(512, |uv| 0.0014 * Paver::at(uv).height + 0.001 * smooth(uv, 40))?;
    Ok(Material::default()
        .with_texture(TextureSlot::BaseColor, repeated_every(2.6, color))
        .with_texture(TextureSlot::MetallicRoughness, repeated_every(2.6, roughness))
        .with_texture(TextureSlot::Normal, repeated_every(2.6, normals)))
}

/// Glazed eight-pointed stars, with crosses between them.
fn mosaic() -> Result<Material, AssetError> {
    let stars = paint::color(128, |uv| {
        let offset = (uv - 0.5).abs();
        match offset.max_element().min(offset.element_sum() * FRAC_1_SQRT_2) {
            ..0.1 => Vec3::new(0.8, 0.45, 0.05),
            0.14..0.3 => COBALT,
            0.36.. => TURQUOISE,
            _ => Vec3::new(0.8, 0.76, 0.66),
        }
    })?;
    Ok(Material::plastic(Vec3::ONE, 0.35).with_texture(TextureSlot::BaseColor, repeated_every(0.325, stars)))
}
