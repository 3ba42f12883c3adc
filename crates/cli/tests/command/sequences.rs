//! Several frames from one process.

use std::fs;

use serde_json::json;

use crate::sandbox::Sandbox;

const RENDER: &str = "render square.gltf --size=24x16 --spp=2";

fn animated() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.add_animations();
    sandbox
}

#[test]
fn a_frame_equals_that_moment_alone_at_the_exposure_of_the_first() {
    for moves_camera in [false, true] {
        let sandbox = animated();
        if moves_camera {
            sandbox.edit_scene(|scene| {
                scene["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]);
                scene["nodes"] = json!([{ "children": [1] }, { "camera": 0, "translation": [0, 0, 2] }, { "mesh": 0 }]);
                scene["scenes"][0]["nodes"] = json!([0, 2]);
                scene["animations"].as_array_mut().unwrap().pop();
            });
        }
        sandbox.run(&format!("{RENDER} --time=1 --fps=4 -o shot-##.png --stats=stats.json"), 0);
        let stats = sandbox.read_json("stats.json");
        let cameras = stats["cameras"].as_array().unwrap();
        assert_eq!((cameras.len(), cameras[3]["time"].as_f64()), (4, Some(1.75)), "the rest of the animation");
        assert_eq!(cameras[0]["world_from_camera"] != cameras[3]["world_from_camera"], moves_camera);
        sandbox.run(&format!("{RENDER} --time=1.75 --exposure={} -o alone.png", stats["exposure"]), 0);
        let [first, last, alone] =
            ["shot-00.png", "shot-03.png", "alone.png"].map(|name| fs::read(sandbox.path(name)).unwrap());
        assert!(last == alone && last != first, "with a camera that moves: {moves_camera}");
    }
}

#[test]
fn a_turntable_goes_once_around_and_resumes_where_a_failure_left_it() {
    let sandbox = Sandbox::new();
    let render = format!("{RENDER} --eye=0,1,2 --target=0,0,0 --turntable --frames=4 -o #.png");
    sandbox.run(&format!("{render} --stats=stats.json"), 0);
    let eye = |frame: usize| {
        let rows = &sandbox.read_json("stats.json")["cameras"][frame]["world_from_camera"];
        [0, 1, 2].map(|row| (100.0 * rows[row][3].as_f64().unwrap()).round() as i32)
    };
    assert_eq!([eye(1), eye(2)], [[200, 100, 0], [0, 100, -200]]);

    let whole = sandbox.snapshot();
    fs::remove_file(sandbox.path("3.png")).unwrap();
    #[cfg(target_os = "linux")]
    {
        fs::remove_file(sandbox.path("2.png")).unwrap();
        std::os::unix::fs::symlink("/dev/full", sandbox.path("2.png")).unwrap();
        let message = sandbox.run(&render, 1).stderr;
        assert!(message.contains("2.png: No space left") && message.contains("--resume"), "{message}");
        fs::remove_file(sandbox.path("2.png")).unwrap();
    }
    let written = |name: &str| sandbox.path(name).metadata().unwrap().modified().unwrap();
    let before = ["0.png", "1.png"].map(written);
    sandbox.run(&format!("{render} --resume"), 0);
    assert_eq!((sandbox.snapshot(), ["0.png", "1.png"].map(written)), (whole, before));
}

#[test]
fn bad_requests_are_refused_before_anything_is_written() {
    let sandbox = animated();
    image::RgbImage::new(1, 1).save(sandbox.path("skin2.png")).unwrap();
    sandbox.add_texture("skin2.png");
    let before = sandbox.snapshot();
    for (arguments, status, cause) in [
        ("--frames=2 -o a.png", 1, "need a #"),
        ("--frames=0 -o a#.png", 2, "--frames"),
        ("--frames=3 --fps=0 -o a#.png", 2, "--fps"),
        ("--frames=3 -o skin#.png", 1, "which this command reads"),
        ("--frames=3 -o nowhere/#.png", 1, "cannot write nowhere"),
        ("--resume -o a.mp4", 1, "numbered pictures"),
        ("--aov=depth,color -o a.png", 1, "need an .exr"),
        ("--transparent -o a.jpg", 1, "cannot be transparent"),
        ("--denoise --mode=raster -o a.png", 1, "--mode=path"),
    ] {
        let message = sandbox.run(&format!("{RENDER} {arguments}"), status).stderr;
        assert!(message.contains(cause), "{arguments}: {message}");
    }
    assert_eq!(sandbox.snapshot(), before);
}

#[test]
fn a_turntable_loops_a_short_animation_and_a_resumed_one_reports_its_settings() {
    let sandbox = animated();
    let render = format!("{RENDER} --turntable --fps=1 --exposure=1.5 -o #.png --stats=stats.json");
    for resume in ["", "--resume"] {
        sandbox.run(&format!("{render} {resume}"), 0);
        let stats = sandbox.read_json("stats.json");
        assert_eq!(stats["cameras"].as_array().unwrap().len(), 6, "three loops of 2 s");
        assert_eq!((&stats["exposure"], &stats["samples"]), (&json!(1.5), &json!(2)));
    }
    let first = |time: &str| {
        sandbox.run(&format!("{render} --frames=1 --time={time}"), 0);
        fs::read(sandbox.path("0.png")).unwrap()
    };
    assert!(first("3.5") == first("1.5") && first("3.5") != first("1.9"));
}
