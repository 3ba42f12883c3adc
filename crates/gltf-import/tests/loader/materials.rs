use std::f32::consts::FRAC_PI_2;

use glam::{Affine2, Vec2, Vec3};
use serde_json::json;
use sunlit_scene::{AlphaMode, Material, TextureSlot};

use crate::fixture::*;

/// Every material extension but specular-glossiness, with every texture.
pub fn layered_material() -> serde_json::Value {
    let map = |id: u32| json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [id, 0]}}});
    let mut json = json!({
        "name": "all", "alphaMode": "MASK", "alphaCutoff": 0.25, "doubleSided": true,
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.6,
            "baseColorTexture": map(0), "metallicRoughnessTexture": map(1),
        },
        "normalTexture": map(2), "emissiveTexture": map(3), "occlusionTexture": map(4), "emissiveFactor": [1, 0.5, 0],
    });
    (json["normalTexture"]["scale"], json["occlusionTexture"]["strength"]) = (json!(2), json!(0.7));
    json["extensions"] = json!({
        "KHR_materials_emissive_strength": {"emissiveStrength": 8},
        "KHR_materials_ior": {"ior": 1.33},
        "KHR_materials_unlit": {},
        "KHR_materials_specular": {
            "specularFactor": 0.11, "specularColorFactor": [2, 1, 0],
            "specularTexture": map(5), "specularColorTexture": map(6),
        },
        "KHR_materials_transmission": {"transmissionFactor": 0.12, "transmissionTexture": map(7)},
        "KHR_materials_volume": {"thicknessFactor": 1, "attenuationDistance": 3, "attenuationColor": [0, 1, 0]},
        "KHR_materials_clearcoat": {
            "clearcoatFactor": 0.13, "clearcoatRoughnessFactor": 0.14,
            "clearcoatTexture": map(8), "clearcoatRoughnessTexture": map(9), "clearcoatNormalTexture": map(10),
        },
        "KHR_materials_sheen": {
            "sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.15,
            "sheenColorTexture": map(11), "sheenRoughnessTexture": map(12),
        },
        "KHR_materials_anisotropy": {
            "anisotropyStrength": 0.16, "anisotropyRotation": -2, "anisotropyTexture": map(13),
        },
        "KHR_materials_iridescence": {
            "iridescenceFactor": 0.17, "iridescenceIor": 1.8,
            "iridescenceThicknessMinimum": 50, "iridescenceThicknessMaximum": 900,
            "iridescenceTexture": map(14), "iridescenceThicknessTexture": map(15),
        },
        "KHR_materials_dispersion": {"dispersion": 2.5},
        "KHR_materials_diffuse_transmission": {
            "diffuseTransmissionFactor": 0.18, "diffuseTransmissionColorFactor": [1, 0, 0],
            "diffuseTransmissionTexture": map(16), "diffuseTransmissionColorTexture": map(17),
        },
    });
    json["extensions"]["KHR_materials_clearcoat"]["clearcoatNormalTexture"]["scale"] = json!(3);
    json
}

#[test]
fn every_factor_and_texture_lands_in_its_own_field() {
    let mut loaded =
        Material::clone(&material(&Fixture::quad().set("/materials/0", layered_material()).load_cleanly()));
    let textures = std::mem::take(&mut loaded.textures);
    let expected = Material::default().with(|it| {
        (it.name, it.alpha_mode, it.double_sided, it.unlit) = ("all".into(), AlphaMode::Mask(0.25), true, true);
        (it.base_color, it.alpha, it.metallic, it.roughness) = (Vec3::new(0.1, 0.2, 0.3), 0.4, 0.5, 0.6);
        (it.emission, it.normal_scale, it.occlusion_strength) = (Vec3::new(8.0, 4.0, 0.0), 2.0, 0.7);
        (it.ior, it.specular, it.specular_color) = (1.33, 0.11, Vec3::new(2.0, 1.0, 0.0));
        (it.transmission, it.volume, it.attenuation_color, it.attenuation_distance) = (0.12, true, Vec3::Y, 3.0);
        (it.clearcoat, it.clearcoat_roughness, it.clearcoat_normal_scale) = (0.13, 0.14, 3.0);
        (it.sheen_color, it.sheen_roughness, it.anisotropy, it.anisotropy_rotation) = (Vec3::Z, 0.15, 0.16, -2.0);
        (it.iridescence, it.iridescence_ior, it.iridescence_thickness) = (0.17, 1.8, [50.0, 900.0]);
        (it.dispersion, it.diffuse_transmission, it.diffuse_transmission_color) = (2.5, 0.18, Vec3::X);
    });
    assert_eq!(loaded, expected);
    // The fixture numbers its textures in the order of the slots.
    let ids = textures.values().map(|binding| binding.uv_transform.translation.x as u32);
    assert_eq!(Vec::from_iter(ids), Vec::from_iter(0..18));
    assert!(!textures.contains_key(&TextureSlot::SpecularGlossiness));
    assert!(textures.values().all(|binding| binding.texture == textures[&TextureSlot::BaseColor].texture));
}

#[test]
fn a_primitive_without_a_material_is_gltfs_rough_white_metal() {
    let loaded = material(&Fixture::quad().without(&format!("{PRIMITIVE}/material")).load_cleanly());
    assert_eq!(*loaded, Material::metal(Vec3::ONE, 1.0).with(|metal| metal.name = loaded.name.clone()));
}

#[test]
fn specular_glossiness_becomes_a_dielectric() {
    let extension = json!({
        "diffuseFactor": [0.5, 0.25, 0, 0.75], "specularFactor": [0.1, 0.2, 0.3], "glossinessFactor": 0.75,
        "specularGlossinessTexture": {"index": 0},
    });
    let fixture = Fixture::quad().set("/materials/0/extensions/KHR_materials_pbrSpecularGlossiness", extension);
    let loaded = material(&fixture.load_cleanly());
    assert_eq!((loaded.metallic, loaded.ior, loaded.roughness, loaded.alpha), (0.0, 0.0, 0.25, 0.75));
    assert_eq!((loaded.base_color, loaded.specular_color), (Vec3::new(0.5, 0.25, 0.0), Vec3::new(0.1, 0.2, 0.3)));
    assert_eq!(Vec::from_iter(loaded.textures.keys()), [&TextureSlot::SpecularGlossiness]);
}

#[test]
fn each_slot_keeps_its_own_transform_and_uv_set() {
    let transform = json!({"offset": [10, 20], "rotation": FRAC_PI_2, "scale": [2, 3], "texCoord": 1});
    let fixture = Fixture::quad()
        .attribute("TEXCOORD_1", F32, &UVS)
        .set("/materials/0/occlusionTexture", json!({"index": 0, "extensions": {"KHR_texture_transform": transform}}));
    let loaded = material(&fixture.load_cleanly());
    let [base, occlusion] = [TextureSlot::BaseColor, TextureSlot::Occlusion].map(|slot| &loaded.textures[&slot]);
    assert_eq!((base.uv_set, base.uv_transform, occlusion.uv_set), (0, Affine2::IDENTITY, 1));
    assert!(occlusion.uv_transform.transform_point2(Vec2::ONE).abs_diff_eq(Vec2::new(13.0, 18.0), 1e-5));
}

#[test]
fn factors_out_of_range_are_repaired_and_reported() {
    let json = json!({
        "alphaMode": "ADD",
        "pbrMetallicRoughness": {"roughnessFactor": 1e39, "metallicFactor": -1},
        "extensions": {"KHR_materials_ior": {"ior": 0.5}, "KHR_materials_volume": {"attenuationDistance": 0}},
    });
    let model = Fixture::quad().set("/materials/0", json).load();
    for words in ["ADD", "roughnessFactor", "metallicFactor", "ior", "attenuationDistance"] {
        assert_warns(&model, words);
    }
    let loaded = material(&model);
    assert_eq!((loaded.roughness, loaded.metallic, loaded.ior), (1.0, 0.0, 1.0));
    assert_eq!((loaded.attenuation_distance, loaded.volume), (f32::INFINITY, false));
}

#[test]
fn a_variant_swaps_the_material_and_brings_its_tangents() {
    let mappings = format!("{PRIMITIVE}/extensions/KHR_materials_variants/mappings");
    let fixture = Fixture::quad()
        .set("/materials/0/name", "plain")
        .set("/materials/1", json!({"name": "bumpy", "normalTexture": {"index": 0}}))
        .set("/extensions/KHR_materials_variants/variants", json!([{"name": "same"}, {"name": "other"}]))
        .set(&mappings, json!([{"material": 1, "variants": [1]}]));
    let model = fixture.load_cleanly();
    let names = ["same", "other"].map(|variant| material(&model.with_variant(variant).unwrap()).name.clone());
    assert_eq!(names, ["plain", "bumpy"]);
    assert!(!geometry(&model).tangents().is_empty());
    fixture.set(&format!("{mappings}/0/variants/0"), 2).load_warning("material variant 2 does not exist");
}
