use exr::image::write::WritableImage;
use exr::image::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, Layers};
use exr::math::Vec2;
use exr::meta::attribute::{AttributeValue, Chromaticities, EnvironmentMap as Projection, IntegerBounds};
use exr::meta::header::{ImageAttributes, LayerAttributes};
use exr::prelude::f16;
use glam::Vec3;

use crate::{AssetError, EnvironmentMap};

const ORANGE: Vec3 = Vec3::new(0.5, 0.25, 0.125);
const RGB: &[(&str, f32)] = &[("R", 0.5), ("G", 0.25), ("B", 0.125)];

type Exr = Image<Layers<AnyChannels<FlatSamples>>>;

/// A 4×2 image of these parts, each with a name and with channels of one value.
fn exr(parts: &[(&str, &[(&str, f32)])]) -> Exr {
    let mut layers = Vec::new();
    for &(name, channels) in parts {
        let channel = |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F32(vec![value; 8]));
        let channels = AnyChannels::sort(channels.iter().map(channel).collect());
        let attributes = if name.is_empty() { LayerAttributes::default() } else { LayerAttributes::named(name) };
        layers.push(Layer::new((4, 2), attributes, Encoding::SMALL_LOSSLESS, channels));
    }
    Image::from_layers(ImageAttributes::with_size((4, 2)), layers)
}

/// The name's extension is wrong, since content decides.
fn open(bytes: &[u8]) -> Result<EnvironmentMap, AssetError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("panorama.jpg");
    std::fs::write(&path, bytes).unwrap();
    EnvironmentMap::open(path)
}

fn encode(image: &Exr) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

fn hdr(header: &str) -> Vec<u8> {
    let mut bytes = format!("{header}\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n").into_bytes();
    bytes.extend([128, 64, 32, 128].repeat(8));
    bytes
}

#[track_caller]
fn assert_color(bytes: &[u8], wanted: Vec3, tolerance: f32) {
    let map = open(bytes).unwrap();
    assert_eq!(map.size(), [4, 2]);
    assert!(map.radiance().iter().all(|pixel| pixel.abs_diff_eq(wanted, tolerance)), "{:?}", map.radiance());
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let message = open(bytes).unwrap_err().to_string();
    assert!(message.contains(cause) && message.matches("panorama.jpg").count() == 1, "{message}");
}

#[test]
fn a_radiance_file_may_name_any_program() {
    for header in
        ["#?RADIANCE", "#?RGBE", "#?RGBE\n# A comment\nEXPOSURE=none", "#?RADIANCE\nPRIMARIES=0 0 0 0 0 0 0 0"]
    {
        assert_color(&hdr(header), ORANGE, 0.0);
    }
}

#[test]
fn a_png_is_srgb() {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbImage::from_pixel(4, 2, image::Rgb([188, 137, 99]))
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    assert_color(bytes.get_ref(), ORANGE, 0.005);
}

#[test]
fn a_grey_exr_fills_every_channel() {
    for channels in [&[("Y", 0.5)][..], &[("Y", 0.5), ("A", 1.0), ("Z", 9.0)], &[("V", 0.5)], &[("Image.V", 0.5)]] {
        assert_color(&encode(&exr(&[("", channels)])), Vec3::splat(0.5), 0.0);
    }
    let mut half = exr(&[("", &[("Y", 0.0)])]);
    half.layer_data[0].channel_data.list[0].sample_data = FlatSamples::F16(vec![f16::from_f32(0.5); 8]);
    assert_color(&encode(&half), Vec3::splat(0.5), 0.0);
}

#[test]
fn the_finished_picture_is_found_among_layers_and_parts() {
    let combined = [("View.Combined.R", 0.5), ("View.Combined.G", 0.25), ("View.Combined.B", 0.125)];
    let composite = [("Composite.Combined.R", 0.5), ("Composite.Combined.G", 0.25), ("Composite.Combined.B", 0.125)];
    let raw = combined.map(|(name, _)| (name, 9.0));
    let occlusion = [("View.AO.R", 9.0), ("View.AO.G", 9.0), ("View.AO.B", 9.0), ("View.Depth.Z", 9.0)];
    let other = [("R", 9.0), ("G", 9.0), ("B", 9.0)];
    for image in [
        exr(&[("", RGB)]),
        exr(&[("", &[&occlusion[..], &combined].concat())]),
        exr(&[("", &[raw, composite].concat())]),
        exr(&[("", &[RGB, &raw].concat())]),
        exr(&[("", &[("sky.red", 0.5), ("sky.green", 0.25), ("sky.blue", 0.125), ("mist.V", 9.0)])]),
        exr(&[("View.AO", &occlusion), ("View.Combined", &combined)]),
        exr(&[("albedo", &other), ("beauty", RGB)]),
        exr(&[("left", RGB), ("right", &other)]),
    ] {
        assert_color(&encode(&image), ORANGE, 0.0);
    }
}

#[test]
fn other_primaries_are_converted() {
    // `ORANGE`, through the published matrix from linear sRGB to ACEScg.
    let aces_cg = [("R", 0.397_35), ("G", 0.265_87), ("B", 0.146_43)];
    let mut with_chromaticities = exr(&[("", &aces_cg)]);
    with_chromaticities.attributes.chromaticities = Some(Chromaticities {
        red: Vec2(0.713, 0.293),
        green: Vec2(0.165, 0.830),
        blue: Vec2(0.128, 0.044),
        white: Vec2(0.32168, 0.33767),
    });
    assert_color(&encode(&with_chromaticities), ORANGE, 2e-4);

    let mut with_id = exr(&[("", &aces_cg)]);
    with_id.layer_data[0]
        .attributes
        .other
        .insert("colorInteropID".into(), AttributeValue::Text("lin_ap1_scene".into()));
    assert_color(&encode(&with_id), ORANGE, 2e-4);

    let red_and_green_swapped = hdr("#?RADIANCE\nPRIMARIES=0.3 0.6 0.64 0.33 0.15 0.06 0.3127 0.329");
    assert_color(&red_and_green_swapped, Vec3::new(0.25, 0.5, 0.125), 1e-5);
}

#[test]
fn tiles_land_in_the_display_window() {
    let mut image = exr(&[("", &[("Y", 0.0)])]);
    image.attributes.display_window = IntegerBounds::new((1, 0), (4, 2));
    let layer = &mut image.layer_data[0];
    layer.encoding.blocks = exr::image::Blocks::Tiles(Vec2(2, 1));
    layer.channel_data.list[0].sample_data = FlatSamples::F32((1..=8u8).map(f32::from).collect());
    let values: Vec<f32> = open(&encode(&image)).unwrap().radiance().iter().map(|pixel| pixel.y).collect();
    assert_eq!(values, [2.0, 3.0, 4.0, 0.0, 6.0, 7.0, 8.0, 0.0]);
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let two_views = ["A.Combined.R", "A.Combined.G", "A.Combined.B", "B.Combined.R", "B.Combined.G", "B.Combined.B"];
    assert_refused(&encode(&exr(&[("", &two_views.map(|name| (name, 1.0)))])), r#"["A.Combined", "B.Combined"]"#);
    assert_refused(&encode(&exr(&[("", &[("X", 1.0), ("Y", 1.0), ("Z", 1.0)])])), "no flat RGB or grey layer");

    let mut cube = exr(&[("", RGB)]);
    cube.layer_data[0].attributes.environment_map = Some(Projection::Cube);
    assert_refused(&encode(&cube), "cube map");

    let mut huge = exr(&[("", RGB)]);
    huge.attributes.display_window = IntegerBounds::from_dimensions((100_000, 100_000));
    assert_refused(&encode(&huge), "100000x100000");
    assert_refused(b"#?RGBE\n\n-Y 100000 +X 100000\n", "100000x100000");

    for whole in [encode(&exr(&[("", RGB)])), hdr("#?RGBE")] {
        assert_refused(&whole[..whole.len() - 5], "cannot read");
    }
    assert_refused(b"words", "cannot read");
}
