//! The values in each strip. `docs/materials.md` quotes them.

use std::f32::consts::TAU;

use sunlit::Error;
use sunlit::prelude::*;

use super::Strip;
use super::stage::Subject;
use crate::craft::noise::mottled;
use crate::craft::paint;

const QUARTERS: [f32; 5] = [0.0, 0.25, 0.5, 0.75, 1.0];
const RED: Vec3 = Vec3::new(0.6, 0.04, 0.03);
const NAVY: Vec3 = Vec3::new(0.01, 0.03, 0.14);
const GOLD: Vec3 = Vec3::new(1.0, 0.77, 0.34);
const GREEN: Vec3 = Vec3::new(0.1, 0.65, 0.4);
const BLUE: Vec3 = Vec3::new(0.04, 0.15, 0.8);

/// Every strip, in the guide's order.
pub fn strips() -> Result<Vec<Strip>, Error> {
    Ok([core()?, reflection_and_glass(), layers()?].into_iter().flatten().collect())
}

impl Strip {
    fn new<T>(
        name: &'static str,
        base: &Material,
        values: impl IntoIterator<Item = T>,
        set: fn(&mut Material, T),
    ) -> Self {
        let cells = values.into_iter().map(|value| base.clone().with(|material| set(material, value))).collect();
        Self { name, cells, subject: Subject::Ball, mode: Mode::Path }
    }

    fn on(self, subject: Subject) -> Self {
        Self { subject, ..self }
    }
}

/// A pattern of studs from 0 to 1, which look round on a ball.
fn studs(uv: Vec2) -> f32 {
    0.5 + 0.25 * ((16.0 * TAU * uv.x).cos() + (8.0 * TAU * uv.y).cos())
}

fn core() -> Result<Vec<Strip>, Error> {
    let red = Material::plastic(RED, 0.3);
    let blended = red.clone().with(|m| m.alpha_mode = AlphaMode::Blend);
    let clouds = paint::color_and_alpha(256, |uv| Vec4::ONE.with_w(paint::ramp(0.1, 0.9, mottled(uv, 10))))?;
    let masked = red.clone().with_texture(TextureSlot::BaseColor, clouds).with(|m| m.double_sided = true);
    let bumpy = red.clone().with_texture(TextureSlot::Normal, paint::normals(512, |uv| 0.015 * studs(uv))?);
    let crevices = paint::data(256, |uv| Vec4::splat(paint::ramp(0.2, 0.7, studs(uv))))?;
    let occluded = Material::diffuse([0.6; 3]).with_texture(TextureSlot::Occlusion, crevices);
    let occlusion = Strip::new("occlusion_strength", &occluded, QUARTERS, |m, value| m.occlusion_strength = value);
    let colors = [Vec3::splat(0.02), RED, GREEN, BLUE, Vec3::splat(0.8)];
    Ok(vec![
        Strip::new("base_color", &red, colors, |m, value| m.base_color = value),
        Strip::new("metallic", &Material::plastic(GOLD, 0.2), QUARTERS, |m, value| m.metallic = value),
        Strip::new("roughness_dielectric", &Material::plastic(NAVY, 0.0), QUARTERS, |m, value| m.roughness = value),
        Strip::new("roughness_metal", &Material::metal(GOLD, 0.0), QUARTERS, |m, value| m.roughness = value),
        Strip::new("emission", &Material::plastic([0.02; 3], 0.3), [0.0, 0.25, 1.0, 3.0, 8.0], |m, value| {
            m.emission = value * Vec3::new(1.0, 0.35, 0.08);
        }),
        Strip::new("normal_scale", &bumpy, [0.0, 0.25, 0.5, 1.0, 2.0], |m, value| m.normal_scale = value),
        Strip { mode: Mode::Raster, ..occlusion },
        Strip::new("unlit", &red, [false, true], |m, value| m.unlit = value),
        Strip::new("alpha", &blended, [0.1, 0.25, 0.5, 0.75, 1.0], |m, value| m.alpha = value),
        Strip::new("alpha_cutoff", &masked, [0.1, 0.3, 0.5, 0.7, 0.9], |m, value| {
            m.alpha_mode = AlphaMode::Mask(value)
        }),
        Strip::new("double_sided", &red, [false, true], |m, value| m.double_sided = value).on(Subject::Cards),
    ])
}

fn reflection_and_glass() -> Vec<Strip> {
    let black = Material::plastic([0.005; 3], 0.15);
    let glass = Material::glass(1.5);
    let pale = glass.clone().with(|m| m.base_color = Vec3::new(0.7, 0.88, 0.95));
    let absorbing = glass.clone().with(|m| (m.attenuation_color, m.attenuation_distance) = (GREEN, 2.0));
    let leaf = Material::diffuse(GREEN).with(|m| m.diffuse_transmission_color = GOLD);
    let paper = Material::diffuse([0.8; 3]).with(|m| m.diffuse_transmission = 0.7);
    let tints = [Vec3::ONE, RED, GOLD, GREEN, BLUE];
    vec![
        Strip::new("specular", &black, QUARTERS, |m, value| m.specular = value),
        Strip::new("specular_color", &black, tints, |m, value| m.specular_color = value),
        Strip::new("ior", &glass, [1.05, 1.2, 1.33, 1.5, 2.4], |m, value| m.ior = value),
        Strip::new("transmission", &pale, QUARTERS, |m, value| m.transmission = value),
        Strip::new("rough_transmission", &pale, [0.0, 0.1, 0.2, 0.35, 0.6], |m, value| m.roughness = value),
        Strip::new("volume", &pale, [false, true], |m, value| m.volume = value),
        Strip::new("attenuation_color", &absorbing, tints, |m, value| m.attenuation_color = value),
        Strip::new("attenuation_distance", &absorbing, [0.5, 1.0, 2.0, 5.0, 20.0], |m, value| {
            m.attenuation_distance = value
        }),
        Strip::new("dispersion", &glass, [0.0, 0.4, 1.0, 3.0, 8.0], |m, value| m.dispersion = value),
        Strip::new("diffuse_transmission", &leaf, QUARTERS, |m, value| m.diffuse_transmission = value),
        Strip::new("diffuse_transmission_color", &paper, tints, |m, value| m.diffuse_transmission_color = value),
    ]
}

fn layers() -> Result<Vec<Strip>, Error> {
    let coated = Material::diffuse(0.2 * RED).with(|m| m.clearcoat = 1.0);
    let rippled =
        coated.clone().with_texture(TextureSlot::ClearcoatNormal, paint::normals(512, |uv| 0.008 * studs(uv))?);
    let velvet = Material::diffuse(NAVY).with(|m| (m.sheen_color, m.sheen_roughness) = (Vec3::ONE, 0.4));
    let brushed = Material::metal([0.5, 0.25, 0.13], 0.2).with(|m| m.anisotropy = 0.7);
    let filmed = Material::metal([0.2; 3], 0.25).with(|m| (m.iridescence, m.iridescence_ior) = (1.0, 1.8));
    Ok(vec![
        Strip::new("clearcoat", &coated, QUARTERS, |m, value| m.clearcoat = value),
        Strip::new("clearcoat_roughness", &coated, [0.0, 0.1, 0.2, 0.35, 0.6], |m, value| {
            m.clearcoat_roughness = value
        }),
        Strip::new("clearcoat_normal_scale", &rippled, [0.0, 0.25, 0.5, 1.0, 2.0], |m, value| {
            m.clearcoat_normal_scale = value
        }),
        Strip::new("sheen_color", &velvet, [Vec3::ZERO, RED, GOLD, GREEN, Vec3::ONE], |m, value| m.sheen_color = value),
        Strip::new("sheen_roughness", &velvet, [0.1, 0.25, 0.5, 0.75, 1.0], |m, value| m.sheen_roughness = value),
        Strip::new("anisotropy", &brushed, QUARTERS, |m, value| m.anisotropy = value).on(Subject::Plate),
        Strip::new("anisotropy_rotation", &brushed, [0.0, 30.0, 60.0, 90.0, 135.0], |m, degrees: f32| {
            m.anisotropy_rotation = degrees.to_radians();
        })
        .on(Subject::Plate),
        Strip::new("iridescence", &filmed, QUARTERS, |m, value| m.iridescence = value),
        Strip::new("iridescence_ior", &filmed, [1.1, 1.3, 1.5, 1.8, 2.2], |m, value| m.iridescence_ior = value),
        Strip::new("iridescence_thickness", &filmed, [100.0, 200.0, 300.0, 400.0, 600.0], |m, value| {
            m.iridescence_thickness[1] = value
        }),
    ])
}
