//! The commands that need no display.

use std::collections::HashSet;

use serde_json::json;
use sunlit_assets::DEMOS;

use crate::sandbox::{RED_ON_BLUE, Sandbox};

#[test]
fn render_writes_the_scene_as_png_and_as_exr() {
    let sandbox = Sandbox::new();
    for name in ["out.png", "out.exr"] {
        sandbox.run(&format!("render square.gltf -o {name} --size=24x16 --spp=2 {RED_ON_BLUE}"), 0);
        let picture = image::open(sandbox.path(name)).unwrap().into_rgb32f();
        assert_eq!(picture.dimensions(), (24, 16));
        for (pixel, wanted) in [(picture[(12, 8)].0, [1.0, 0.0, 0.0]), (picture[(0, 0)].0, [0.0, 0.0, 1.0])] {
            assert!(pixel.iter().zip(wanted).all(|(got, wanted)| (got - wanted).abs() < 0.01), "{name}: {pixel:?}");
        }
    }
    assert_eq!(sandbox.outputs().len(), 2, "{:?}", sandbox.outputs());
}

#[test]
fn an_animation_poses_the_scene_and_is_clamped_at_its_ends() {
    let sandbox = Sandbox::new();
    sandbox.add_animations();
    for (options, x) in [
        ("", 0.0),
        ("--time=1.5", 0.5),
        ("--animation=0 --time=-5", 0.0),
        ("--animation=slide --time=1.5", 0.5),
        ("--animation=0 --time=9", 1.0),
        ("--animation=shift --time=9 --clay=0.5", 0.5),
    ] {
        let camera = "--eye=0,0,2 --target=0,0,0 --fov=90 --size=32x32";
        sandbox.run(&format!("render square.gltf -o out.exr --aov=position --spp=1 {camera} {options}"), 0);
        let picture = image::open(sandbox.path("out.exr")).unwrap().into_rgb32f();
        let covered: Vec<u32> = (0..32).filter(|&column| picture[(column, 14)].0[1] > 0.0).collect();
        let first = (12.0 + 8.0 * x) as u32;
        assert_eq!(covered, Vec::from_iter(first..first + 8), "{options}");
    }
    let message = sandbox.run("render square.gltf -o out.png --animation=2", 1).stderr;
    assert!(message.contains(r#"[0 "slide", 1 "shift"]"#), "{message}");
    let scene = sandbox.run("info square.gltf", 0).stdout;
    assert!(scene.contains(r#"0 "slide" (2.00 s)"#) && scene.contains("morphed meshes: 1, with 1 targets"), "{scene}");
}

#[test]
fn any_scene_of_a_file_can_be_drawn() {
    let sandbox = Sandbox::new();
    sandbox.edit_scene(|scene| scene["scenes"] = json!([{ "name": "Empty" }, { "name": "Red", "nodes": [0] }]));
    for (option, color) in [("", [0, 0, 255]), ("--scene=1", [255, 0, 0]), ("--scene=Red", [255, 0, 0])] {
        sandbox.run(&format!("render square.gltf -o out.png --size=16x16 --spp=1 {RED_ON_BLUE} {option}"), 0);
        assert_eq!(sandbox.center_of("out.png"), color, "{option}");
    }
    assert!(sandbox.run("info square.gltf --scene=Red", 0).stdout.contains("instances: 1"));
    let message = sandbox.run("render square.gltf -o out.png --scene=Green", 1).stderr;
    assert!(message.contains("Green") && message.contains("Red"), "{message}");
}

#[test]
fn a_texture_outside_the_models_folder_is_read_only_with_assets() {
    let sandbox = Sandbox::new();
    let elsewhere = Sandbox::new();
    image::RgbImage::new(1, 1).save(elsewhere.path("black.png")).unwrap();
    sandbox.add_texture(elsewhere.path("black.png").to_str().unwrap());
    let render = format!("render square.gltf -o out.png --size=16x16 --spp=1 {RED_ON_BLUE}");
    let message = sandbox.run(&render, 0).stderr;
    assert!(message.contains("outside") && message.contains("--assets"), "{message}");
    assert_ne!(sandbox.center_of("out.png"), [0, 0, 0]);

    let mut allowed = sandbox.command(&render);
    assert!(allowed.arg("--assets=.").arg("--assets").arg(elsewhere.path("")).status().unwrap().success());
    assert_eq!(sandbox.center_of("out.png"), [0, 0, 0]);
}

#[test]
fn stats_describe_the_render() {
    let sandbox = Sandbox::new();
    sandbox.run("render square.gltf -o out.png --size=8x8 --spp=1 --tracer=compute --stats=stats.json", 0);
    let stats = sandbox.read_json("stats.json");
    assert!(stats["device"].is_string(), "{stats}");
    assert_eq!([&stats["tracer"], &stats["mode"]], ["compute", "path"]);
    assert_eq!([&stats["triangles"], &stats["instances"], &stats["rejected_samples"]], [2, 1, 0]);
    for key in ["load_ms", "gpu_ms", "gpu_bytes"] {
        assert!(stats[key].as_f64() > Some(0.0), "{key} in {stats}");
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("render square.gltf", "--output"),
        ("render square.gltf -o out.txt", "out.txt"),
        ("render square.gltf -o out.png --size=0x8", "--size"),
        ("render square.gltf -o out.png --tracer=guess", "compute"),
        ("render square.gltf -o out.png --assets=nowhere", "no such folder"),
        ("demo nothing", DEMOS[0].name),
    ] {
        let message = sandbox.run(arguments, 2).stderr;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn info_describes_the_devices_or_a_scene() {
    let sandbox = Sandbox::new();
    let devices = sandbox.run("info", 0).stdout;
    assert!(devices.contains("compute") && devices.contains("chosen: "), "{devices}");
    let scene = sandbox.run("info square.gltf", 0).stdout;
    assert!(scene.contains("meshes: 1, with 2 triangles"), "{scene}");
}

#[test]
fn every_demo_draws_a_picture() {
    let sandbox = Sandbox::new();
    for name in DEMOS.iter().map(|demo| demo.name) {
        sandbox.run(&format!("demo {name} -o {name}.png --size=32x18 --spp=1"), 0);
        let picture = image::open(sandbox.path(&format!("{name}.png"))).unwrap().into_rgb8();
        let colors = picture.pixels().collect::<HashSet<_>>().len();
        assert!(colors > 16, "{name} has only {colors} colours");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_a_demo_goes_to_a_file_and_view_fails() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run("demo --size=32x18 --spp=1", 0).stdout;
    assert_eq!(image::image_dimensions(printed.trim_end()).unwrap(), (32, 18));
    let message = sandbox.run("view square.gltf", 1).stderr;
    assert!(message.contains("sunlit render"), "{message}");
}

#[test]
fn with_no_driver_the_message_says_what_to_install() {
    let sandbox = Sandbox::new();
    let mut sunlit = sandbox.command("render square.gltf -o out.png");
    let output = sunlit.env("VK_DRIVER_FILES", sandbox.path("absent.json")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("Install your GPU's Vulkan driver"), "{message}");
}

#[test]
fn the_self_test_reports_a_right_picture() {
    let report = Sandbox::new().run("self-test --mode=path --tracer=compute", 0).stdout;
    let row = report.lines().last().unwrap();
    assert!(
        report.contains("- Driver: ") && row.starts_with("| compute | path | ") && row.ends_with("| right |"),
        "{report}"
    );
}

#[test]
fn the_default_camera_frames_a_level_and_not_its_sky() {
    let camera = |sky: serde_json::Value| {
        let sandbox = Sandbox::new();
        sandbox.edit_scene(|scene| {
            let mut plain = scene["meshes"][0].clone();
            plain["primitives"][0].as_object_mut().unwrap().remove("material");
            scene["meshes"].as_array_mut().unwrap().push(plain);
            scene["nodes"] = json!([{ "mesh": 1 }, sky]);
            scene["scenes"][0]["nodes"] = json!([0, 1]);
        });
        sandbox.run("render square.gltf --size=8x8 --spp=1 -o out.png --stats=stats.json", 0);
        sandbox.read_json("stats.json")["camera"]["world_from_camera"].clone()
    };
    let alone = camera(json!({}));
    assert_eq!(camera(json!({ "mesh": 0, "scale": [900, 900, 900] })), alone);
    assert_ne!(camera(json!({ "mesh": 0, "translation": [30, 0, 0] })), alone, "a lamp beside it is no sky");
}
