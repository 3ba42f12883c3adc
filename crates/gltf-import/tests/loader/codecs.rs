//! Each codec with its Cargo feature on, and off.

use serde_json::json;

use crate::fixture::*;

#[test]
fn a_required_codec_is_refused_by_the_name_of_its_feature_only_when_that_is_off() {
    for (extension, feature, is_on) in [
        ("KHR_draco_mesh_compression", "`draco`", cfg!(feature = "draco")),
        ("EXT_meshopt_compression", "`meshopt`", cfg!(feature = "meshopt")),
        ("KHR_meshopt_compression", "`meshopt`", cfg!(feature = "meshopt")),
        ("KHR_texture_basisu", "`ktx2`", cfg!(feature = "ktx2")),
        ("EXT_texture_webp", "`webp`", cfg!(feature = "webp")),
    ] {
        let fixture = Fixture::quad().requiring(extension);
        if is_on {
            fixture.load_cleanly();
        } else {
            fixture.assert_refused(feature);
        }
    }
}

#[test]
fn a_texture_falls_back_when_its_compressed_image_is_unusable() {
    for extension in ["KHR_texture_basisu", "EXT_texture_webp"] {
        let fixture = Fixture::quad().set("/images/1/bufferView", 0);
        let model = fixture.set(&format!("/textures/0/extensions/{extension}/source"), 1).load();
        assert_eq!((texel(&model), model.warnings.len()), (Some(ORANGE), 1));
    }
}

#[cfg(feature = "webp")]
#[test]
fn webp_is_decoded() {
    let fixture = Fixture::quad().image(&encode(orange(), image::ImageFormat::WebP));
    let fixture = fixture.set("/textures/0", json!({"extensions": {"EXT_texture_webp": {"source": 0}}}));
    assert_eq!(texel(&fixture.load_cleanly()), Some(ORANGE));
}

/// A 4×4 KTX2 file of one level. Format 0 is UASTC.
fn ktx2(format: u32, level: &[u8], zstandard: bool) -> Vec<u8> {
    let raw_frame =
        [&[0x28, 0xB5, 0x2F, 0xFD, 0, 0], &((level.len() as u32) << 3 | 1).to_le_bytes()[..3], level].concat();
    let stored = if zstandard { &raw_frame } else { level };
    let header = [format, 1, 4, 4, 0, 0, 1, 1, 2 * u32::from(zstandard), 104, 44, 0, 0, 0, 0, 0, 0];
    let level_index = [148, 0, stored.len() as u32, 0, level.len() as u32, 0];
    let (model, block) = if format == 0 { (166, 0x0303) } else { (1, 0) };
    let descriptor = [44, 0, 40 << 16 | 2, 0x02_01_00 | model, block, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let words = [&header[..], &level_index, &descriptor].concat();
    [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&words), stored].concat()
}

/// One block in UASTC's mode 8, a solid colour.
pub fn uastc() -> Vec<u8> {
    ktx2(0, &(u128::from(u32::from_le_bytes(ORANGE)) << 5 | 0x17).to_le_bytes(), true)
}

#[test]
fn ktx2_is_found_by_its_content() {
    let (rgba, rgb) = (ORANGE.repeat(16), ORANGE[..3].repeat(16));
    for bytes in [uastc(), ktx2(43, &rgba, false), ktx2(29, &rgb, true)] {
        let fixture = Fixture::quad().image(&bytes);
        if cfg!(feature = "ktx2") {
            assert_eq!(texel(&fixture.load_cleanly()), Some(ORANGE));
        } else {
            assert_eq!(texel(&fixture.load_warning("`ktx2`")), None);
        }
    }
}

#[cfg(feature = "ktx2")]
#[test]
fn a_ktx2_level_cannot_claim_more_than_its_pixels() {
    let mut bytes = uastc();
    bytes[96..104].copy_from_slice(&(1u64 << 50).to_le_bytes());
    Fixture::quad().image(&bytes).load_warning("claims");
}

#[cfg(feature = "meshopt")]
pub fn meshopt_quad() -> Fixture {
    let mut fixture = Fixture::quad().requiring("EXT_meshopt_compression").set("/buffers/1/byteLength", 999);
    // Under the exponential filter, a small integer stands for itself.
    let positions = meshopt::encode_vertex_buffer(&POSITIONS.map(|position| position.map(|value| value as u32)));
    for (view, bytes, stride, count, mode, filter) in [
        (0, positions, 12, 4, "ATTRIBUTES", "EXPONENTIAL"),
        (1, meshopt::encode_vertex_buffer(&UVS), 8, 4, "ATTRIBUTES", "NONE"),
        (2, meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4), 2, 6, "TRIANGLES", "NONE"),
    ] {
        let (offset, bytes) = (fixture.binary.len(), bytes.unwrap());
        fixture.add_view(&bytes);
        let extension = json!({
            "buffer": 0, "byteOffset": offset, "byteLength": bytes.len(),
            "byteStride": stride, "count": count, "mode": mode, "filter": filter,
        });
        fixture = fixture
            .set(&format!("/bufferViews/{view}/buffer"), 1)
            .set(&format!("/bufferViews/{view}/extensions/EXT_meshopt_compression"), extension);
    }
    fixture
}

#[cfg(feature = "meshopt")]
#[test]
fn meshopt_is_decoded_and_checked() {
    assert_eq!(geometry(&meshopt_quad().load_cleanly()), geometry(&Fixture::quad().load()));
    for (property, value, words) in [
        ("count", 1u64 << 40, "too large"),
        ("count", 1, "do not fill"),
        ("byteStride", 13, "do not agree"),
        ("byteLength", 5, "corrupt"),
    ] {
        let pointer = format!("/bufferViews/0/extensions/EXT_meshopt_compression/{property}");
        meshopt_quad().set(&pointer, value).assert_refused(words);
    }
}

#[cfg(not(feature = "meshopt"))]
#[test]
fn without_meshopt_a_view_uses_its_fallback() {
    let fixture = Fixture::quad().set("/bufferViews/0/extensions/EXT_meshopt_compression", json!({}));
    assert_eq!(geometry(&fixture.load_warning("`meshopt`")), geometry(&Fixture::quad().load()));
    fixture.set("/buffers/1/byteLength", 999).set("/bufferViews/0/buffer", 1).assert_refused("`meshopt`");
}

#[cfg(feature = "draco")]
pub fn draco_quad() -> Fixture {
    use draco_core::{DataType, GeometryAttributeType, PointAttribute};

    let mut mesh = draco_core::Mesh::new();
    let uvs = UVS.map(|uv| uv.map(|value| value as u16 * u16::MAX));
    for (kind, width, data_type, bytes) in [
        (GeometryAttributeType::Position, 3, DataType::Float32, bytemuck::bytes_of(&POSITIONS)),
        (GeometryAttributeType::TexCoord, 2, DataType::Uint16, bytemuck::bytes_of(&uvs)),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data_type, false, 4);
        attribute.buffer_mut().write(0, bytes);
        mesh.add_attribute(attribute);
    }
    [[0, 1, 2], [0, 2, 3]].into_iter().for_each(|face: [u32; 3]| mesh.add_face(face.map(Into::into)));
    let (mut encoder, mut output) = (draco_core::MeshEncoder::new(), draco_core::EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&draco_core::EncoderOptions::new(), &mut output).unwrap();

    let mut fixture = Fixture::quad().requiring("KHR_draco_mesh_compression");
    let extension =
        json!({"bufferView": fixture.add_view(output.data()), "attributes": {"POSITION": 0, "TEXCOORD_0": 1}});
    (0..3)
        .fold(fixture, |fixture, accessor| fixture.without(&format!("/accessors/{accessor}/bufferView")))
        .set("/accessors/1/componentType", U16)
        .set("/accessors/1/normalized", true)
        .set(&format!("{PRIMITIVE}/extensions/KHR_draco_mesh_compression"), extension)
}

#[cfg(feature = "draco")]
#[test]
fn draco_is_decoded_and_checked() {
    let quad = geometry(&draco_quad().load_cleanly());
    assert_eq!((quad.triangles().len(), quad.bounds()), (2, geometry(&Fixture::quad().load()).bounds()));
    assert!(
        quad.positions().iter().zip(&quad.uv_sets()[0]).all(|(point, uv)| [point.x, 1.0 - point.y] == uv.to_array())
    );
    assert_eq!(quad.with_smooth_normals().normals(), [glam::Vec3::Z; 4]);
    let extension = format!("{PRIMITIVE}/extensions/KHR_draco_mesh_compression");
    draco_quad().set("/bufferViews/4/byteLength", 20).assert_refused("Draco compression: cannot decode it");
    draco_quad().set(&format!("{extension}/attributes/POSITION"), 9).assert_refused("no attribute 9");
    draco_quad().set(&format!("{extension}/attributes/POSITION"), 1).assert_refused("has 2 components");
}

#[cfg(not(feature = "draco"))]
#[test]
fn without_draco_a_primitive_uses_its_fallback() {
    let fixture = Fixture::quad().set(&format!("{PRIMITIVE}/extensions/KHR_draco_mesh_compression"), json!({}));
    assert_eq!(geometry(&fixture.load_warning("`draco`")), geometry(&Fixture::quad().load()));
    fixture.without("/accessors/0/bufferView").assert_refused("`draco`");
}
