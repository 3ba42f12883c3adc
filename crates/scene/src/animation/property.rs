//! What a clip can drive besides transforms: the targets of `KHR_animation_pointer`.

use std::f32::consts::{FRAC_PI_2, PI};
use std::ops::RangeInclusive;
use std::slice::from_mut;
use std::sync::Arc;

use glam::{Mat2, Vec3, Vec4, Vec4Swizzles};

use super::curve::{Curve, Interpolation};
use crate::{AlphaMode, AssetError, Camera, Light, LightKind, Material, Projection, TextureSlot};

/// The keys of a property of up to four numbers. Clones share them.
#[derive(Clone, PartialEq)]
pub struct PropertyKeys(pub(super) Curve<Vec4>);

impl PropertyKeys {
    /// Fails as making a [`Channel`](crate::Channel) does.
    pub fn new(interpolation: Interpolation, times: Arc<[f32]>, values: Vec<Vec4>) -> Result<Self, AssetError> {
        Curve::new(interpolation, times, values, 1, Vec4::ZERO).map(Self)
    }
}

/// A property of one entity. Most are named after their field.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NodeProperty {
    /// 0 hides the entity, and 1 shows it.
    Visible,
    /// One of its morph weights.
    MorphWeight(usize),
    LightColor,
    LightIntensity,
    LightRange,
    SpotInnerAngle,
    SpotOuterAngle,
    VerticalFov,
    OrthographicHeight,
    Near,
    Far,
}

/// A copy of the components that a [`NodeProperty`] is part of, but for the morph weights.
pub(super) struct NodeState {
    pub visible: f32,
    pub light: Option<Light>,
    pub camera: Option<Camera>,
}

impl NodeProperty {
    pub(super) fn clamp(self, value: Vec4) -> Vec4 {
        value.clamp(Vec4::splat(*self.range().start()), Vec4::splat(*self.range().end()))
    }

    /// Where its numbers are, unless the entity lacks it.
    pub(super) fn numbers(self, state: &mut NodeState) -> Option<&mut [f32]> {
        use {LightKind::Spot, Projection::*};
        let NodeState { visible, light, camera } = state;
        Some(match (self, light, camera) {
            (Self::Visible, ..) => from_mut(visible),
            (Self::LightColor, Some(light), _) => channels(&mut light.color),
            (Self::LightIntensity, Some(light), _) => from_mut(&mut light.intensity),
            (Self::LightRange, Some(light), _) => from_mut(&mut light.range),
            (Self::SpotInnerAngle, Some(Light { kind: Spot { inner_angle, .. }, .. }), _) => from_mut(inner_angle),
            (Self::SpotOuterAngle, Some(Light { kind: Spot { outer_angle, .. }, .. }), _) => from_mut(outer_angle),
            (Self::VerticalFov, _, Some(Camera { projection: Perspective { vertical_fov }, .. })) => {
                from_mut(vertical_fov)
            }
            (Self::OrthographicHeight, _, Some(Camera { projection: Orthographic { height }, .. })) => from_mut(height),
            (Self::Near, _, Some(camera)) => from_mut(&mut camera.near),
            (Self::Far, _, Some(camera)) => from_mut(&mut camera.far),
            _ => return None,
        })
    }

    /// Sampled values are clamped to this, because a spline overshoots its keys.
    pub(super) fn range(self) -> RangeInclusive<f32> {
        const SMALL: f32 = 1e-6;
        match self {
            Self::MorphWeight(_) => f32::MIN..=f32::MAX,
            Self::SpotInnerAngle | Self::SpotOuterAngle => 0.0..=FRAC_PI_2,
            Self::VerticalFov => SMALL..=PI - 1e-3,
            Self::LightRange | Self::OrthographicHeight | Self::Far => SMALL..=f32::MAX,
            _ => 0.0..=f32::MAX,
        }
    }
}

/// A property of a material. Most are named after their field. They are applied in this order.
#[allow(missing_docs)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MaterialProperty {
    /// The base colour, and alpha.
    BaseColor,
    AlphaCutoff,
    Metallic,
    Roughness,
    /// 1 − roughness.
    Glossiness,
    Emission,
    /// Multiplies the emission.
    EmissionStrength,
    NormalScale,
    OcclusionStrength,
    Ior,
    Specular,
    SpecularColor,
    Transmission,
    /// Above 0, the mesh is a volume.
    Thickness,
    AttenuationColor,
    AttenuationDistance,
    Dispersion,
    DiffuseTransmission,
    DiffuseTransmissionColor,
    Clearcoat,
    ClearcoatRoughness,
    ClearcoatNormalScale,
    SheenColor,
    SheenRoughness,
    Anisotropy,
    AnisotropyRotation,
    Iridescence,
    IridescenceIor,
    IridescenceThicknessMin,
    IridescenceThicknessMax,
    /// Replaces the scale and the rotation of a texture's UV transform.
    UvScale(TextureSlot),
    /// Then rotates it, counter-clockwise in the image as in glTF.
    UvRotation(TextureSlot),
    UvOffset(TextureSlot),
}

impl MaterialProperty {
    /// Clamps `value` to the property's range, because a spline overshoots its keys.
    pub(super) fn apply(self, material: &mut Material, value: Vec4) {
        let unit = value.clamp(Vec4::ZERO, Vec4::ONE);
        let positive = value.max(Vec4::ZERO);
        match self {
            Self::BaseColor => {
                material.base_color = unit.xyz();
                material.alpha = unit.w;
            }
            Self::AlphaCutoff => {
                if let AlphaMode::Mask(cutoff) = &mut material.alpha_mode {
                    *cutoff = positive.x;
                }
            }
            Self::Metallic => material.metallic = unit.x,
            Self::Roughness => material.roughness = unit.x,
            Self::Glossiness => material.roughness = 1.0 - unit.x,
            Self::Emission => material.emission = positive.xyz(),
            Self::EmissionStrength => material.emission *= positive.x,
            Self::NormalScale => material.normal_scale = value.x,
            Self::OcclusionStrength => material.occlusion_strength = unit.x,
            Self::Ior => material.ior = if value.x == 0.0 { 0.0 } else { value.x.max(1.0) },
            Self::Specular => material.specular = unit.x,
            Self::SpecularColor => material.specular_color = positive.xyz(),
            Self::Transmission => material.transmission = unit.x,
            Self::Thickness => material.volume = value.x > 0.0,
            Self::AttenuationColor => material.attenuation_color = unit.xyz(),
            Self::AttenuationDistance => material.attenuation_distance = value.x.max(1e-6),
            Self::Dispersion => material.dispersion = positive.x,
            Self::DiffuseTransmission => material.diffuse_transmission = unit.x,
            Self::DiffuseTransmissionColor => material.diffuse_transmission_color = unit.xyz(),
            Self::Clearcoat => material.clearcoat = unit.x,
            Self::ClearcoatRoughness => material.clearcoat_roughness = unit.x,
            Self::ClearcoatNormalScale => material.clearcoat_normal_scale = value.x,
            Self::SheenColor => material.sheen_color = unit.xyz(),
            Self::SheenRoughness => material.sheen_roughness = unit.x,
            Self::Anisotropy => material.anisotropy = unit.x,
            Self::AnisotropyRotation => material.anisotropy_rotation = value.x,
            Self::Iridescence => material.iridescence = unit.x,
            Self::IridescenceIor => material.iridescence_ior = value.x.max(1.0),
            Self::IridescenceThicknessMin => material.iridescence_thickness[0] = positive.x,
            Self::IridescenceThicknessMax => material.iridescence_thickness[1] = positive.x,
            Self::UvScale(slot) | Self::UvRotation(slot) | Self::UvOffset(slot) => {
                let Some(binding) = material.textures.get_mut(&slot) else { return };
                let transform = &mut binding.uv_transform;
                match self {
                    Self::UvScale(_) => transform.matrix2 = Mat2::from_diagonal(value.xy()),
                    Self::UvRotation(_) => transform.matrix2 = Mat2::from_angle(-value.x) * transform.matrix2,
                    _ => transform.translation = value.xy(),
                }
            }
        }
    }
}

/// Every number that a [`MaterialProperty`] can change, in the same order for any two poses of one material.
pub(super) fn material_numbers(material: &mut Material) -> Vec<&mut f32> {
    let mut numbers = vec![
        &mut material.alpha,
        &mut material.metallic,
        &mut material.roughness,
        &mut material.normal_scale,
        &mut material.occlusion_strength,
        &mut material.ior,
        &mut material.specular,
        &mut material.transmission,
        &mut material.attenuation_distance,
        &mut material.dispersion,
        &mut material.diffuse_transmission,
        &mut material.clearcoat,
        &mut material.clearcoat_roughness,
        &mut material.clearcoat_normal_scale,
        &mut material.sheen_roughness,
        &mut material.anisotropy,
        &mut material.anisotropy_rotation,
        &mut material.iridescence,
        &mut material.iridescence_ior,
    ];
    let colors = [
        &mut material.base_color,
        &mut material.emission,
        &mut material.specular_color,
        &mut material.attenuation_color,
        &mut material.diffuse_transmission_color,
        &mut material.sheen_color,
    ];
    numbers.extend(colors.into_iter().flat_map(channels));
    numbers.extend(&mut material.iridescence_thickness);
    if let AlphaMode::Mask(cutoff) = &mut material.alpha_mode {
        numbers.push(cutoff);
    }
    for binding in material.textures.values_mut() {
        let transform = &mut binding.uv_transform;
        numbers.extend(AsMut::<[f32; 4]>::as_mut(&mut transform.matrix2));
        numbers.extend([&mut transform.translation.x, &mut transform.translation.y]);
    }
    numbers
}

fn channels(color: &mut Vec3) -> &mut [f32] {
    AsMut::<[f32; 3]>::as_mut(color)
}
