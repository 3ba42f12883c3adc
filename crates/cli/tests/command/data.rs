//! Alpha, JPEG, layers, and the camera's matrices.

use serde_json::{Value, json};

use crate::sandbox::{RED_ON_BLUE, Sandbox};

/// The value of each channel in one pixel.
fn exr_pixel(sandbox: &Sandbox, name: &str, x: usize, y: usize) -> Value {
    let layer = exr::prelude::read_first_flat_layer_from_file(sandbox.path(name)).unwrap().layer_data;
    let value = |channel: &exr::image::AnyChannel<exr::image::FlatSamples>| {
        let value = channel.sample_data.value_by_flat_index(y * layer.size.0 + x).to_f32();
        (channel.name.to_string(), json!((value * 100.0).round() as f64 / 100.0 + 0.0))
    };
    Value::Object(layer.channel_data.list.iter().map(value).collect())
}

#[test]
fn layers_hold_metres_ids_and_pixels_that_agree_with_the_reports() {
    let sandbox = Sandbox::new();
    sandbox.add_animations();
    sandbox.edit_scene(|scene| scene["nodes"][0]["name"] = "The \"square\"".into());
    // The square is 4 pixels wide, and moves by that in a second.
    let options = "--size=16x16 --spp=4 --time=1.5 --fps=4 --transparent --aov=depth,color,entity,motion";
    sandbox.run(&format!("render square.gltf {RED_ON_BLUE} {options} -o all.exr --stats=stats.json"), 0);
    let listed = &sandbox.read_json("all.entities.json")[0];
    assert_eq!(listed["name"], "The \"square\"");
    let wanted = json!({
        "R": 1.0, "G": 0.0, "B": 0.0, "A": 1.0,
        "depth.Z": 2.0, "entity.id": listed["id"].as_f64(), "motion.X": 1.0, "motion.Y": 0.0,
    });
    assert_eq!(exr_pixel(&sandbox, "all.exr", 11, 6), wanted);
    assert!(exr_pixel(&sandbox, "all.exr", 12, 6).as_object().unwrap().values().all(|value| value == 0.0));

    let rows: [[f32; 4]; 3] =
        serde_json::from_value(sandbox.read_json("stats.json")["camera"]["pixel_from_world"].clone()).unwrap();
    let [x, y, w] = rows.map(|row| row[0] + 0.5 * row[1] + row[3]);
    assert_eq!([x / w, y / w, w].map(f32::round), [12.0, 6.0, 2.0], "the top right corner");
}

#[test]
fn png_has_straight_alpha_and_jpeg_has_none() {
    let sandbox = Sandbox::new();
    // Its edges run through the middle of pixels.
    let render = format!("render square.gltf {RED_ON_BLUE} --size=36x36 --spp=16");
    sandbox.run(&format!("{render} --transparent -o cut.png"), 0);
    let picture = image::open(sandbox.path("cut.png")).unwrap().into_rgba8();
    let [outside, edge, inside] = [12, 13, 14].map(|x| picture[(x, 18)].0);
    assert_eq!([outside, inside], [[0; 4], [255, 0, 0, 255]]);
    assert!(edge[..3] == [255, 0, 0] && edge[3].abs_diff(128) < 17, "{edge:?}");

    // From close by, since JPEG rings near an edge.
    sandbox.run(&format!("{render} --fov=30 -o plain.JPG"), 0);
    let [red, _, blue] = sandbox.center_of("plain.JPG");
    assert!(red > 245 && blue < 10, "{red}, {blue}");
}

#[cfg(target_os = "linux")]
#[test]
fn denoising_works_or_says_how_to_get_the_library_before_it_renders() {
    let sandbox = Sandbox::new();
    let render = format!("render square.gltf {RED_ON_BLUE} --size=32x32 --spp=4 --denoise -o clean.png");
    std::fs::write(sandbox.path("libOpenImageDenoise.so.2"), "").unwrap();
    let search = format!("{}:{}", sandbox.path("").display(), std::env::var("LD_LIBRARY_PATH").unwrap_or_default());
    let output = sandbox.command(&render).env("LD_LIBRARY_PATH", search).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && message.contains("conda-forge's `openimagedenoise`"), "{message}");
    assert_eq!(sandbox.outputs().len(), 1);
    std::fs::remove_file(sandbox.path("libOpenImageDenoise.so.2")).unwrap();
    sandbox.run(&render, 0);
    assert!(sandbox.center_of("clean.png")[0] > 245);
}
