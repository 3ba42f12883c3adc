use image::{GrayAlphaImage, GrayImage, ImageBuffer, ImageFormat, Luma, LumaA, Rgb, RgbImage};
use serde_json::json;
use sunlit_scene::{Filter, TextureSlot, Wrap};

use crate::fixture::*;

#[test]
fn the_content_decides_the_format() {
    let deep: ImageBuffer<Rgb<u16>, _> = ImageBuffer::from_pixel(2, 2, Rgb([u16::MAX, 0x8080, 0]));
    for (bytes, expected) in [
        (encode(GrayImage::from_pixel(2, 2, Luma([90])), ImageFormat::Png), [90, 90, 90, 255]),
        (encode(GrayAlphaImage::from_pixel(2, 2, LumaA([90, 7])), ImageFormat::Png), [90, 90, 90, 7]),
        (encode(deep, ImageFormat::Png), [255, 128, 0, 255]),
        (encode(RgbImage::from_pixel(8, 8, Rgb([128; 3])), ImageFormat::Jpeg), [128, 128, 128, 255]),
    ] {
        let fixture = Fixture::quad().image(&bytes).set("/images/0/mimeType", "image/webp");
        assert_eq!(texel(&fixture.load_cleanly()), Some(expected));
    }
}

#[test]
fn a_broken_texture_is_left_out_with_a_warning() {
    let png = encode(orange(), ImageFormat::Png);
    let too_wide = encode(GrayImage::new(16_385, 1), ImageFormat::Png);
    for (fixture, words) in [
        (Fixture::quad().set("/images/0", json!({"uri": "gone.png"})), "gone.png"),
        (Fixture::quad().set("/images/0", json!({"uri": "caf%E9.png"})), "caf%E9.png"),
        (Fixture::quad().set("/images/0", json!({"uri": "data:image/png;base64,!"})), "bad base64"),
        (Fixture::quad().set("/images/0", json!({})), "neither a URI nor a buffer view"),
        (Fixture::quad().set("/images/0/bufferView", 9), "buffer view 9 does not exist"),
        (Fixture::quad().image(&png[..png.len() / 2]), "cannot decode"),
        (Fixture::quad().image(b"<html>"), "not a PNG"),
        (Fixture::quad().image(&too_wide), "16385x1"),
        (Fixture::quad().set("/textures/0", json!({})), "no source"),
        (Fixture::quad().set("/textures/0/source", 4), "image 4 does not exist"),
        (Fixture::quad().without("/textures"), "texture 0 does not exist"),
    ] {
        assert_eq!(texel(&fixture.load_warning(words)), None);
    }
}

#[test]
fn an_image_is_reported_once_and_only_if_it_is_used() {
    let fixture = Fixture::quad().set("/images/1", json!({"uri": "gone.png"})).set("/textures/1/source", 1);
    fixture.clone().set("/materials/1/emissiveTexture/index", 1).load_cleanly();
    fixture.set("/textures/0/source", 1).set("/materials/0/emissiveTexture/index", 1).load_warning("gone.png");
}

#[test]
fn too_many_pixels_in_all_are_refused_from_the_headers() {
    let mut jpeg = encode(GrayImage::new(8, 8), ImageFormat::Jpeg);
    let frame = jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[0x40, 0, 0x40, 0]);
    let mut fixture = Fixture::quad().image(&jpeg);
    let mut primitive = fixture.json.pointer(PRIMITIVE).unwrap().clone();
    for index in 0..20 {
        let image = json!({"bufferView": fixture.add_view(&jpeg)});
        primitive["material"] = index.into();
        fixture = fixture
            .set(&format!("/images/{index}"), image)
            .set(&format!("/textures/{index}/source"), index)
            .set(&format!("/materials/{index}/emissiveTexture/index"), index)
            .set(&format!("/meshes/0/primitives/{index}"), primitive.clone());
    }
    fixture.assert_refused("the decoded images would be too large");
}

#[test]
fn samplers_are_converted_and_bad_ones_fall_back() {
    let sampler = |model| material(&model).textures[&TextureSlot::BaseColor].sampler;
    let json = json!({"magFilter": 9728, "minFilter": 9985, "wrapS": 33071, "wrapT": 33648});
    let fixture = Fixture::quad().set("/textures/0/sampler", 0);
    let loaded = sampler(fixture.clone().set("/samplers", json!([json])).load_cleanly());
    assert_eq!(
        (loaded.magnify, loaded.minify, loaded.mipmaps),
        (Filter::Nearest, Filter::Linear, Some(Filter::Nearest))
    );
    assert_eq!(loaded.wrap, [Wrap::Clamp, Wrap::Mirror]);
    assert_eq!(sampler(fixture.load_warning("sampler 0 does not exist")), Default::default());
    assert_eq!(sampler(fixture.set("/samplers", json!([{"wrapS": 1}])).load_warning("wrapS")), Default::default());
}
