//! From a `StandardMaterial` to a Sunlit material.

use bevy::mesh::UvChannel;
use bevy::prelude::*;
use bevy::render::render_resource::Face;
use sunlit::TextureSlot;

use super::{Absence, Usage};
use crate::units::{linear, per_nit};

/// The start of the names of each texture's two fields. Some exist only with features of Bevy's, so all are found by
/// reflection.
const TEXTURES: [(&str, TextureSlot, Usage); 13] = [
    ("base_color", TextureSlot::BaseColor, Usage::Color),
    ("emissive", TextureSlot::Emission, Usage::Color),
    ("metallic_roughness", TextureSlot::MetallicRoughness, Usage::Data),
    ("normal_map", TextureSlot::Normal, Usage::Normal),
    ("occlusion", TextureSlot::Occlusion, Usage::Data),
    ("diffuse_transmission", TextureSlot::DiffuseTransmission, Usage::Data),
    ("specular_transmission", TextureSlot::Transmission, Usage::Data),
    ("specular", TextureSlot::Specular, Usage::Data),
    ("specular_tint", TextureSlot::SpecularColor, Usage::Color),
    ("clearcoat", TextureSlot::Clearcoat, Usage::Data),
    ("clearcoat_roughness", TextureSlot::ClearcoatRoughness, Usage::Data),
    ("clearcoat_normal", TextureSlot::ClearcoatNormal, Usage::Normal),
    ("anisotropy", TextureSlot::Anisotropy, Usage::Data),
];

pub struct MaterialTexture {
    pub slot: TextureSlot,
    pub image: AssetId<Image>,
    pub usage: Usage,
    pub uv_set: u32,
}

pub fn textures(source: &StandardMaterial) -> impl Iterator<Item = MaterialTexture> {
    let tints_transmission = ("base_color", TextureSlot::DiffuseTransmissionColor, Usage::Color);
    let wanted = TEXTURES.into_iter().chain((source.diffuse_transmission > 0.0).then_some(tints_transmission));
    wanted.filter_map(|(name, slot, usage)| {
        let image = source.get_field::<Option<Handle<Image>>>(&format!("{name}_texture"))?.as_ref()?.id();
        let uv_set = (source.get_field(&format!("{name}_channel")) == Some(&UvChannel::Uv1)).into();
        let usage = if usage == Usage::Normal && source.flip_normal_map_y { Usage::FlippedNormal } else { usage };
        Some(MaterialTexture { slot, image, usage, uv_set })
    })
}

/// Without its textures. The camera will multiply Sunlit's radiance by `exposure`.
pub fn convert(source: &StandardMaterial, exposure: f32) -> Result<sunlit::Material, Absence> {
    let unsupported = |fault: &str| Err(Absence::Unsupported(format!("its material {fault}")));
    if source.cull_mode == Some(Face::Front) {
        return unsupported("culls front faces");
    }
    let mut material = sunlit::Material::default();
    material.alpha_mode = match source.alpha_mode {
        AlphaMode::Opaque => sunlit::AlphaMode::Opaque,
        AlphaMode::Mask(cutoff) => sunlit::AlphaMode::Mask(cutoff),
        AlphaMode::AlphaToCoverage if source.base_color_texture.is_none() => sunlit::AlphaMode::Blend,
        AlphaMode::AlphaToCoverage => sunlit::AlphaMode::Mask(0.5),
        AlphaMode::Blend => sunlit::AlphaMode::Blend,
        other => return unsupported(&format!("has `AlphaMode::{other:?}`")),
    };
    material.base_color = linear(source.base_color);
    material.alpha = source.base_color.alpha();
    material.double_sided = source.cull_mode.is_none();
    // Sunlit's colours end at white. What is brighter glows in Bevy too.
    if source.unlit && material.base_color.max_element() > 1.0 {
        return unsupported("is unlit and brighter than white");
    }
    material.unlit = source.unlit;
    if source.unlit {
        return Ok(material);
    }

    // Bevy shows emission as it is, or exposes it like light.
    material.emission = linear(source.emissive) * exposure.recip().lerp(per_nit(), source.emissive_exposure_weight);
    material.metallic = source.metallic;
    material.roughness = source.perceptual_roughness;
    material.ior = source.ior.max(1.0);
    // Like Filament, Bevy fades grazing reflections out below a reflectance of 2%.
    let head_on = 0.16 * (source.reflectance * linear(source.specular_tint)).powf(2.0);
    let of_ior = ((material.ior - 1.0) / (material.ior + 1.0)).powi(2);
    material.specular = (16.5 * head_on.element_sum()).min(1.0);
    material.specular_color = head_on / (of_ior * material.specular).max(1e-6);

    material.transmission = source.specular_transmission;
    material.volume = source.specular_transmission > 0.0 && source.thickness > 0.0;
    material.attenuation_color = linear(source.attenuation_color);
    material.attenuation_distance = source.attenuation_distance;
    material.diffuse_transmission = source.diffuse_transmission;
    material.diffuse_transmission_color = material.base_color;
    material.clearcoat = source.clearcoat;
    material.clearcoat_roughness = source.clearcoat_perceptual_roughness;
    material.anisotropy = source.anisotropy_strength;
    material.anisotropy_rotation = source.anisotropy_rotation;
    Ok(material)
}
