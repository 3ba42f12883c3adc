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

const KTX2_IDENTIFIER: &[u8] = b"\xABKTX 20\xBB\r\n\x1A\n";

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
    [KTX2_IDENTIFIER, bytemuck::cast_slice(&words), stored].concat()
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

#[test]
fn dds_is_found_by_its_content() {
    let head = [0x2053_4444, 124, 0x1007, 4, 4, 0, 0, 0];
    let format = [32, 4, u32::from_le_bytes(*b"DXT1"), 0, 0, 0, 0, 0, 0x1000, 0, 0, 0, 0];
    let words = [&head[..], &[0; 11], &format, &[0xf800, 0]].concat();
    let bytes: &[u8] = bytemuck::cast_slice(&words);
    assert_eq!(texel(&Fixture::quad().image(bytes).load_cleanly()), Some([255, 0, 0, 255]));
    Fixture::quad().image(&bytes[..bytes.len() - 1]).load_warning("cut short");
}

#[cfg(feature = "ktx2")]
#[test]
fn basis_levels_are_transcoded_to_what_the_gpu_reads() {
    use sunlit_scene::blocks::BlockFormat;
    let blocks =
        [ORANGE, [0, 0, 255, 255]].map(|color| (u128::from(u32::from_le_bytes(color)) << 5 | 0x17).to_le_bytes());
    let header = [0, 1, 4, 4, 0, 0, 1, 2, 0, 128, 44, 0, 0, 0, 0, 0, 0];
    let level_index = [192, 0, 16, 0, 16, 0, 176, 0, 16, 0, 16, 0];
    let descriptor = [44, 0, 40 << 16 | 2, 0x02_01_00 | 166, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX, 0];
    let words = [&header[..], &level_index, &descriptor].concat();
    let model = Fixture::quad()
        .image(&[KTX2_IDENTIFIER, bytemuck::cast_slice(&words), &blocks[1], &blocks[0]].concat())
        .load_cleanly();
    assert_eq!(texel(&model), Some(ORANGE));
    let texture = model.materials()[0].get().textures[&sunlit_scene::TextureSlot::BaseColor].texture.get();
    for format in [BlockFormat::Bc7, BlockFormat::Astc4x4] {
        let blocks = texture.block_source().unwrap().blocks(&|offered| offered == format).unwrap();
        assert_eq!((blocks.format, blocks.levels.len()), (format, 2));
        assert_ne!(blocks.levels[0], blocks.levels[1]);
    }
}

/// One ETC1S block of a 5-bit `color`, two steps brighter, as BasisLZ in the KTX 2.0 specification.
#[cfg(feature = "ktx2")]
fn etc1s(color: [u32; 3]) -> Vec<u8> {
    let number = |value: u32, bits: u32| (0..bits).map(|bit| (value >> bit & 1) as u8).collect::<Vec<_>>();
    // Every Huffman table has 32 symbols of 5 bits. That length is the eleventh that a table describes.
    let table = [number(32, 14), number(11, 5), vec![0; 30], number(1, 3), vec![0; 32]].concat();
    let symbol = |value: u32| number(value.reverse_bits() >> 27, 5);
    let pack = |parts: &[Vec<u8>]| -> Vec<u8> {
        parts.concat().chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect()
    };
    let endpoints = pack(&[table.repeat(4), vec![0], symbol(0), color.map(|value| symbol(value ^ 16)).concat()]);
    let selectors = pack(&[vec![0, 0, 1], number(2, 2).repeat(16)]);
    let tables = pack(&[table.repeat(4), number(1, 13)]);
    let slice = pack(&[symbol(3), symbol(0), symbol(0)]);

    let [for_endpoints, for_selectors, for_tables, for_slice] =
        [&endpoints, &selectors, &tables, &slice].map(|part| part.len() as u32);
    let global = [1 << 16 | 1, for_endpoints, for_selectors, for_tables, 0, 0, 0, for_slice, 0, 0];
    let for_global = 40 + for_endpoints + for_selectors + for_tables;
    let header = [0, 1, 4, 4, 0, 0, 1, 1, 1, 104, 44, 0, 0, 152, 0, for_global, 0];
    let level_index = [152 + for_global, 0, for_slice, 0, 0, 0];
    let descriptor = [44, 0, 40 << 16 | 2, 0x02_01_00 | 163, 0x0303, 0, 0, 63 << 16, 0, 0, u32::MAX];
    let words = [&header[..], &level_index, &descriptor, &[0], &global].concat();
    [KTX2_IDENTIFIER, bytemuck::cast_slice(&words), &endpoints, &selectors, &tables, &slice].concat()
}

#[cfg(feature = "ktx2")]
#[test]
fn etc1s_is_decoded() {
    assert_eq!(texel(&Fixture::quad().image(&etc1s([24, 12, 6])).load_cleanly()), Some([200, 101, 51, 255]));
}

#[cfg(feature = "ktx2")]
#[test]
fn a_ktx2_level_cannot_claim_more_than_its_pixels() {
    let mut bytes = uastc();
    bytes[96..104].copy_from_slice(&(1u64 << 50).to_le_bytes());
    Fixture::quad().image(&bytes).load_warning("claims");
}

/// Replaces the content of a view of `count` elements of `stride` bytes.
#[cfg(feature = "meshopt")]
fn compress(mut fixture: Fixture, view: usize, bytes: &[u8], [count, stride]: [u32; 2], how: [&str; 2]) -> Fixture {
    let extension = json!({
        "buffer": 0, "byteOffset": fixture.binary.len(), "byteLength": bytes.len(),
        "byteStride": stride, "count": count, "mode": how[0], "filter": how[1],
    });
    fixture.add_view(bytes);
    fixture
        .requiring("EXT_meshopt_compression")
        .set("/buffers/1/byteLength", 999)
        .set(&format!("/bufferViews/{view}/buffer"), 1)
        .set(&format!("/bufferViews/{view}/extensions/EXT_meshopt_compression"), extension)
}

#[cfg(feature = "meshopt")]
pub fn meshopt_quad() -> Fixture {
    // Under the exponential filter, a small integer stands for itself.
    let positions = meshopt::encode_vertex_buffer(&POSITIONS.map(|position| position.map(|value| value as u32)));
    let (uvs, indices) = (meshopt::encode_vertex_buffer(&UVS), meshopt::encode_index_buffer(&[0, 1, 2, 0, 2, 3], 4));
    let fixture = compress(Fixture::quad(), 0, &positions.unwrap(), [4, 12], ["ATTRIBUTES", "EXPONENTIAL"]);
    let fixture = compress(fixture, 1, &uvs.unwrap(), [4, 8], ["ATTRIBUTES", "NONE"]);
    compress(fixture, 2, &indices.unwrap(), [6, 2], ["TRIANGLES", "NONE"])
}

#[cfg(feature = "meshopt")]
#[test]
fn meshopt_filters_are_undone() {
    use meshopt::ffi;

    let unit = [2.0f32 / 7.0, 3.0 / 7.0, 6.0 / 7.0];
    for (filter, encode, attribute, component, last) in [
        ("OCTAHEDRAL", ffi::meshopt_encodeFilterOct as unsafe extern "C" fn(_, _, _, _, _), "TANGENT", I16, 1.0),
        ("QUATERNION", ffi::meshopt_encodeFilterQuat, "TANGENT", I16, 0.0),
        ("COLOR", ffi::meshopt_encodeFilterColor, "COLOR_0", U16, 1.0),
    ] {
        let (values, mut filtered) = ([[unit[0], unit[1], unit[2], last]; 4], [[0u16; 4]; 4]);
        // SAFETY: both arrays hold four elements of four components, which a stride of 8 makes 16 bits each.
        unsafe { encode(filtered.as_mut_ptr().cast(), 4, 8, 16, values.as_ptr().cast()) };
        let fixture = Fixture::quad().attribute(attribute, component, &filtered);
        let fixture = fixture.attribute("NORMAL", F32, &[[0.0, -2.0 / 5f32.sqrt(), 1.0 / 5f32.sqrt()]; 4]);
        let bytes = meshopt::encode_vertex_buffer(&filtered).unwrap();
        let quad = geometry(&compress(fixture, 4, &bytes, [4, 8], ["ATTRIBUTES", filter]).load());
        let got = if filter == "COLOR" { quad.colors()[3] } else { quad.tangents()[3] };
        assert!(got.truncate().abs_diff_eq(unit.into(), 1e-3), "{filter}: {got}");
    }
}

#[cfg(feature = "meshopt")]
#[test]
fn a_meshopt_index_sequence_is_decoded() {
    let (indices, mut bytes) = ([0u32, 1, 2, 0, 2, 3], [0; 64]);
    // SAFETY: the lengths are those of the two arrays.
    let length = unsafe { meshopt::ffi::meshopt_encodeIndexSequence(bytes.as_mut_ptr(), 64, indices.as_ptr(), 6) };
    let fixture = compress(Fixture::quad(), 2, &bytes[..length], [6, 2], ["INDICES", "NONE"]);
    assert_eq!(geometry(&fixture.load_cleanly()), geometry(&Fixture::quad().load()));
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
