//! glTF's materials and their extensions as Sunlit's.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};
use sunlit_scene::{AlphaMode, Material, MaterialProperty, TextureBinding, TextureSlot};

use crate::document::Document;
use crate::error::{Fallible, label, lookup};
use crate::layout::TangentSource;
use crate::schema::material::{self as json, TextureInfo};
use crate::warnings::{Notes, Warnings};

const UNIT: RangeInclusive<f32> = 0.0..=1.0;
/// Far above any real value, and low enough for the product of two to be finite.
const HUGE: f32 = 1e18;
const POSITIVE: RangeInclusive<f32> = 0.0..=HUGE;
const SIGNED: RangeInclusive<f32> = -HUGE..=HUGE;

/// A material before its images are decoded.
pub(crate) struct Draft {
    pub label: String,
    material: Material,
    emission: EmissionFactors,
    pub slots: BTreeMap<TextureSlot, TextureUse>,
}

pub(crate) struct TextureUse {
    /// An index that exists.
    pub texture: usize,
    pub uv_set: u32,
    offset: Vec2,
    rotation: f32,
    scale: Vec2,
}

impl TextureUse {
    fn uv_transform(&self) -> Affine2 {
        // The rotation is counter-clockwise in the image, where V points down.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }
}

/// A material keeps only their product.
struct EmissionFactors {
    color: Vec3,
    strength: f32,
}

impl Draft {
    /// With no index, glTF's default material.
    pub fn new(document: &Document, index: Option<usize>, warnings: &mut Warnings) -> Fallible<Self> {
        let default = json::Material::default();
        let json = index.map_or(Ok(&default), |index| lookup(&document.extended.materials, "material", index))?;
        let label = index.map_or("the default material".into(), |index| label("material", index, json.name.as_deref()));
        let notes = warnings.about(&label);
        let mut converter = Converter { document, notes, material: Material::default(), slots: BTreeMap::new() };
        converter.material.name = json.name.clone().unwrap_or_else(|| label.clone());
        converter.material.extras = index.map(|index| document.extras.materials[index].clone()).unwrap_or_default();
        converter.common(json);
        let emission = converter.emission(json);
        match &json.extensions.specular_glossiness {
            Some(model) => converter.specular_glossiness(model),
            None => converter.metallic_roughness(json),
        }
        converter.glass(&json.extensions);
        converter.diffuse_transmission(&json.extensions.diffuse_transmission);
        converter.layers(&json.extensions);
        let Converter { material, slots, .. } = converter;
        Ok(Self { label, material, emission, slots })
    }

    /// What generated tangents could follow, best first. Nothing if the material needs no tangents.
    pub fn tangent_sources(&self) -> impl Iterator<Item = TangentSource> {
        let of_normal_map = |slot| {
            let usage = self.slots.get(&slot)?;
            Some(TangentSource::new(usage.uv_set, usage.uv_transform().matrix2))
        };
        let anisotropy_set = self.slots.get(&TextureSlot::Anisotropy).map_or(0, |usage| usage.uv_set);
        let of_anisotropy =
            (self.material.anisotropy > 0.0).then(|| TangentSource::new(anisotropy_set, Mat2::IDENTITY));
        [of_normal_map(TextureSlot::Normal), of_normal_map(TextureSlot::ClearcoatNormal), of_anisotropy]
            .into_iter()
            .flatten()
    }

    /// If the material keeps only the product of `property` and another, that other one and the file's value for it.
    pub fn other_factor(&self, property: MaterialProperty) -> Option<(MaterialProperty, Vec4)> {
        use MaterialProperty::*;
        Some(match property {
            Emission => (EmissionStrength, Vec4::X * self.emission.strength),
            EmissionStrength => (Emission, self.emission.color.extend(0.0)),
            UvScale(slot) => (UvRotation(slot), Vec4::X * self.slots.get(&slot)?.rotation),
            UvRotation(slot) => (UvScale(slot), self.slots.get(&slot)?.scale.extend(0.0).extend(0.0)),
            _ => return None,
        })
    }

    /// Fills each slot whose texture was loaded, apart from those `skipped`.
    pub fn finish(&self, textures: &BTreeMap<usize, TextureBinding>, skipped: &[TextureSlot]) -> Material {
        let mut material = self.material.clone();
        for (slot, usage) in self.slots.iter().filter(|(slot, _)| !skipped.contains(slot)) {
            if let Some(binding) = textures.get(&usage.texture) {
                let mut binding = binding.clone().with_transform(usage.uv_transform());
                binding.uv_set = usage.uv_set;
                material.textures.insert(*slot, binding);
            }
        }
        material
    }
}

struct Converter<'a> {
    document: &'a Document,
    notes: Notes<'a>,
    material: Material,
    slots: BTreeMap<TextureSlot, TextureUse>,
}

impl Converter<'_> {
    fn common(&mut self, json: &json::Material) {
        self.material.double_sided = json.double_sided;
        self.material.unlit = json.extensions.unlit.is_some();
        self.material.alpha_mode = match json.alpha_mode.as_deref() {
            None | Some("OPAQUE") => AlphaMode::Opaque,
            Some("MASK") => AlphaMode::Mask(self.number("alphaCutoff", json.alpha_cutoff, 0.5, POSITIVE)),
            Some("BLEND") => AlphaMode::Blend,
            Some(other) => {
                self.notes.add(format_args!("alphaMode \"{other}\" is unknown, so it is opaque"));
                AlphaMode::Opaque
            }
        };
        self.material.normal_scale = self.normal_scale(&json.normal_texture);
        let occlusion = json.occlusion_texture.as_ref().and_then(|info| info.strength);
        self.material.occlusion_strength = self.number("the occlusion strength", occlusion, 1.0, UNIT);
        self.texture(TextureSlot::Normal, &json.normal_texture);
        self.texture(TextureSlot::Occlusion, &json.occlusion_texture);
    }

    fn emission(&mut self, json: &json::Material) -> EmissionFactors {
        let color = self.color("emissiveFactor", json.emissive_factor, 0.0, POSITIVE);
        let strength =
            self.number("emissiveStrength", json.extensions.emissive_strength.emissive_strength, 1.0, POSITIVE);
        self.material.emission = strength * color;
        self.texture(TextureSlot::Emission, &json.emissive_texture);
        EmissionFactors { color, strength }
    }

    fn metallic_roughness(&mut self, json: &json::Material) {
        let (model, specular) = (&json.pbr_metallic_roughness, &json.extensions.specular);
        self.base_color("baseColorFactor", model.base_color_factor);
        self.material.metallic = self.number("metallicFactor", model.metallic_factor, 1.0, UNIT);
        self.material.roughness = self.number("roughnessFactor", model.roughness_factor, 1.0, UNIT);
        self.material.ior = match json.extensions.ior.ior {
            Some(0.0) => 0.0,
            ior => self.number("ior", ior, 1.5, 1.0..=HUGE),
        };
        self.material.specular = self.number("specularFactor", specular.specular_factor, 1.0, UNIT);
        self.material.specular_color = self.color("specularColorFactor", specular.specular_color_factor, 1.0, POSITIVE);
        self.texture(TextureSlot::BaseColor, &model.base_color_texture);
        self.texture(TextureSlot::MetallicRoughness, &model.metallic_roughness_texture);
        self.texture(TextureSlot::Specular, &specular.specular_texture);
        self.texture(TextureSlot::SpecularColor, &specular.specular_color_texture);
    }

    /// An infinite index of refraction makes `specular_color` the head-on reflectance.
    fn specular_glossiness(&mut self, model: &json::SpecularGlossiness) {
        self.base_color("diffuseFactor", model.diffuse_factor);
        self.material.metallic = 0.0;
        self.material.ior = 0.0;
        self.material.specular_color = self.color("specularFactor", model.specular_factor, 1.0, UNIT);
        self.material.roughness = 1.0 - self.number("glossinessFactor", model.glossiness_factor, 1.0, UNIT);
        self.texture(TextureSlot::BaseColor, &model.diffuse_texture);
        self.texture(TextureSlot::SpecularGlossiness, &model.specular_glossiness_texture);
    }

    fn glass(&mut self, json::Extensions { transmission, volume, dispersion, .. }: &json::Extensions) {
        self.material.transmission = self.number("transmissionFactor", transmission.transmission_factor, 0.0, UNIT);
        self.material.volume = self.number("thicknessFactor", volume.thickness_factor, 0.0, POSITIVE) > 0.0;
        self.material.attenuation_color = self.color("attenuationColor", volume.attenuation_color, 1.0, UNIT);
        self.material.attenuation_distance =
            self.notes.distance("attenuationDistance", volume.attenuation_distance, 0.0);
        self.texture(TextureSlot::Transmission, &transmission.transmission_texture);
        self.material.dispersion = self.number("dispersion", dispersion.dispersion, 0.0, POSITIVE);
    }

    fn diffuse_transmission(&mut self, json: &json::DiffuseTransmission) {
        self.material.diffuse_transmission =
            self.number("diffuseTransmissionFactor", json.diffuse_transmission_factor, 0.0, UNIT);
        self.material.diffuse_transmission_color =
            self.color("diffuseTransmissionColorFactor", json.diffuse_transmission_color_factor, 1.0, UNIT);
        self.texture(TextureSlot::DiffuseTransmission, &json.diffuse_transmission_texture);
        self.texture(TextureSlot::DiffuseTransmissionColor, &json.diffuse_transmission_color_texture);
    }

    fn layers(&mut self, json::Extensions { clearcoat, sheen, anisotropy, iridescence, .. }: &json::Extensions) {
        self.material.clearcoat = self.number("clearcoatFactor", clearcoat.clearcoat_factor, 0.0, UNIT);
        self.material.clearcoat_roughness =
            self.number("clearcoatRoughnessFactor", clearcoat.clearcoat_roughness_factor, 0.0, UNIT);
        self.material.clearcoat_normal_scale = self.normal_scale(&clearcoat.clearcoat_normal_texture);
        self.texture(TextureSlot::Clearcoat, &clearcoat.clearcoat_texture);
        self.texture(TextureSlot::ClearcoatRoughness, &clearcoat.clearcoat_roughness_texture);
        self.texture(TextureSlot::ClearcoatNormal, &clearcoat.clearcoat_normal_texture);

        self.material.sheen_color = self.color("sheenColorFactor", sheen.sheen_color_factor, 0.0, UNIT);
        self.material.sheen_roughness = self.number("sheenRoughnessFactor", sheen.sheen_roughness_factor, 0.0, UNIT);
        self.texture(TextureSlot::SheenColor, &sheen.sheen_color_texture);
        self.texture(TextureSlot::SheenRoughness, &sheen.sheen_roughness_texture);

        self.material.anisotropy = self.number("anisotropyStrength", anisotropy.anisotropy_strength, 0.0, UNIT);
        self.material.anisotropy_rotation =
            self.number("anisotropyRotation", anisotropy.anisotropy_rotation, 0.0, SIGNED);
        self.texture(TextureSlot::Anisotropy, &anisotropy.anisotropy_texture);

        self.material.iridescence = self.number("iridescenceFactor", iridescence.iridescence_factor, 0.0, UNIT);
        self.material.iridescence_ior = self.number("iridescenceIor", iridescence.iridescence_ior, 1.3, 1.0..=HUGE);
        self.material.iridescence_thickness = [
            self.number("iridescenceThicknessMinimum", iridescence.iridescence_thickness_minimum, 100.0, POSITIVE),
            self.number("iridescenceThicknessMaximum", iridescence.iridescence_thickness_maximum, 400.0, POSITIVE),
        ];
        self.texture(TextureSlot::Iridescence, &iridescence.iridescence_texture);
        self.texture(TextureSlot::IridescenceThickness, &iridescence.iridescence_thickness_texture);
    }

    fn number(&mut self, property: &str, value: Option<f32>, default: f32, range: RangeInclusive<f32>) -> f32 {
        self.notes.clamp(property, value.unwrap_or(default), range)
    }

    fn color(&mut self, property: &str, value: Option<[f32; 3]>, grey: f32, range: RangeInclusive<f32>) -> Vec3 {
        value.unwrap_or([grey; 3]).map(|channel| self.notes.clamp(property, channel, range.clone())).into()
    }

    fn base_color(&mut self, property: &str, value: Option<[f32; 4]>) {
        let [color @ .., alpha] = value.unwrap_or([1.0; 4]).map(|channel| self.notes.clamp(property, channel, UNIT));
        self.material.base_color = color.into();
        self.material.alpha = alpha;
    }

    fn normal_scale(&mut self, info: &Option<TextureInfo>) -> f32 {
        self.number("a normal map's scale", info.as_ref().and_then(|info| info.scale), 1.0, SIGNED)
    }

    fn texture(&mut self, slot: TextureSlot, info: &Option<TextureInfo>) {
        let Some(info) = info else { return };
        let exists = |index| lookup(&self.document.core.textures, "texture", index).map(|_| index);
        let texture = match info.index.ok_or_else(|| "it has no index".into()).and_then(exists) {
            Ok(texture) => texture,
            Err(cause) => return self.notes.add(format_args!("its {slot:?} texture is left out: {cause}")),
        };
        let transform = &info.extensions.transform;
        let mut bounded = |value| self.notes.clamp("KHR_texture_transform", value, SIGNED);
        let scale = Vec2::from(transform.scale.unwrap_or([1.0; 2]).map(&mut bounded));
        let offset = Vec2::from(transform.offset.unwrap_or_default().map(&mut bounded));
        let rotation = bounded(transform.rotation.unwrap_or_default());
        let uv_set = transform.tex_coord.unwrap_or(info.tex_coord);
        self.slots.insert(slot, TextureUse { texture, uv_set, offset, rotation, scale });
    }
}
