//! The commands that need no display.

use std::collections::HashSet;
use std::path::Path;

use serde_json::Value;
use sunlit_assets::DEMOS;

use crate::sandbox::{RED_ON_BLUE, Sandbox};

fn read_json(path: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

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
        ("--time=2", 0.0),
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
fn stats_describe_the_render() {
    let sandbox = Sandbox::new();
    sandbox.run("render square.gltf -o out.png --size=8x8 --spp=1 --tracer=compute --stats=stats.json", 0);
    let stats = read_json(&sandbox.path("stats.json"));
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
        ("demo nothing", DEMOS[0].name),
    ] {
        let message = sandbox.run(arguments, 2).stderr;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn an_unwritable_output_is_refused_before_any_work() {
    // The scene and the device are wrong too, so the message shows what was checked first.
    for command in
        ["render -o nowhere/out.png", "render -o out.png --stats=nowhere/s.json", "bench --json=nowhere/b.json"]
    {
        let message = Sandbox::new().run(&format!("{command} absent.gltf --device=abacus"), 1).stderr;
        assert!(message.contains("cannot write nowhere"), "{message}");
    }
}

#[test]
fn a_failure_names_its_cause_and_leaves_an_earlier_output_alone() {
    let sandbox = Sandbox::new();
    std::fs::write(sandbox.path("out.png"), "earlier").unwrap();
    for (arguments, cause) in [
        ("absent.gltf", "absent.gltf"),
        ("square.gltf --device=abacus", "match \"abacus\""),
        ("square.gltf --animation=0", "the scene has none"),
    ] {
        let message = sandbox.run(&format!("render {arguments} -o out.png --stats=stats.json"), 1).stderr;
        assert!(message.contains(cause), "{message}");
        assert_eq!(sandbox.outputs(), ["out.png"]);
        assert_eq!(std::fs::read(sandbox.path("out.png")).unwrap(), b"earlier");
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
fn bench_times_the_ray_walk() {
    let sandbox = Sandbox::new();
    sandbox.run("bench square.gltf --only=walk --size=16x16 --rounds=1 --json=bench.json", 0);
    let report = read_json(&sandbox.path("bench.json"));
    let rows = report["rows"].as_array().unwrap();
    assert!(rows.iter().any(|row| row["tracer"] == "compute"), "{report}");
    assert!(rows.iter().all(|row| row["median_ms"].as_f64() > Some(0.0)), "{report}");
}

#[test]
fn bench_reports_on_loading_living_worlds_and_realtime() {
    let sandbox = Sandbox::new();
    let only = "--only=walk,start,growth,realtime,quality,lights,instances,characters,streaming,rays --tracer=compute";
    sandbox.run(&format!("bench square.gltf {only} --size=16x16 --spp=64 --rounds=1 --json=bench.json"), 0);
    let report: Value = serde_json::from_slice(&std::fs::read(sandbox.path("bench.json")).unwrap()).unwrap();
    for (workload, figure, range) in [
        ("ray walk", "bytes_per_triangle", 48.0..200.0),
        ("start to first picture", "load_ms", 1e-9..1e9),
        ("10000 triangles, loaded", "gpu_megabytes", 0.48..5.0),
        ("100000 triangles, loaded", "memory_ratio", 1.0..1e9),
        ("realtime", "denoise_ms", 1e-9..1e9),
        ("still, frame 32", "mean_against_path", 0.95..1.05),
        ("light off, frame 8", "share_left", 0.0..0.1),
        ("walking, worst frame", "flip_of_path_16", 1e-9..1.0),
        ("1000 lights", "against_10", 1e-9..1e9),
        (" moving, GPU", "gpu_megabytes", 0.1..1e9),
        (" still, CPU", "gpu_ms", 0.0..1e-9),
        (" characters, GPU", "triangles", 40_000.0..1e9),
        ("streaming, frame grows by", "seconds_to_arrive", 1e-9..1e9),
        (" gameplay rays", "share_that_hit", 1e-9..1.0),
    ] {
        let row =
            report["rows"].as_array().unwrap().iter().find(|row| row["workload"].as_str().unwrap().ends_with(workload));
        let value = row.and_then(|row| row["figures"][figure].as_f64());
        assert!(value.is_some_and(|value| range.contains(&value)), "{workload}: {figure} is {value:?}");
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_the_samples_so_far() {
    use std::io::{BufRead, BufReader};
    let sandbox = Sandbox::new();
    let arguments =
        format!("render square.gltf {RED_ON_BLUE} --size=64x64 --spp=1000000 -o out.png --stats=stats.json --verbose");
    let mut sunlit = sandbox.command(&arguments).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut said = BufReader::new(sunlit.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(said.any(|line| line.contains("Ctrl-C")));
    assert!(
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -INT {}", sunlit.id())])
            .status()
            .unwrap()
            .success()
    );
    assert!(said.last().unwrap().contains("interrupted: out.png has"));
    assert_eq!(sunlit.wait().unwrap().code(), Some(1));
    assert_eq!(image::open(sandbox.path("out.png")).unwrap().into_rgb8()[(32, 32)].0, [255, 0, 0]);
    assert!(read_json(&sandbox.path("stats.json"))["samples"].as_u64() < Some(1_000_000));
}

#[test]
fn with_no_driver_the_message_says_what_to_install() {
    let sandbox = Sandbox::new();
    let mut sunlit = sandbox.command("render square.gltf -o out.png");
    let output = sunlit.env("VK_DRIVER_FILES", sandbox.path("absent.json")).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("Install your GPU's Vulkan driver"), "{message}");
}
