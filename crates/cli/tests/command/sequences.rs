//! Several frames from one process.

use std::fs;

use serde_json::json;

use crate::sandbox::{RED_ON_BLUE, Sandbox};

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

#[cfg(unix)]
#[test]
fn a_video_is_piped_to_ffmpeg_and_what_it_got_before_failing_is_kept() {
    use std::os::unix::fs::PermissionsExt;

    // It stores its input as it is, up to `$ROOM` bytes, and fails if that is little.
    const FFMPEG: &str = r#"#!/bin/sh
        PATH=/usr/bin:/bin
        for word; do [ "$last" = -i ] && from=$word; last=$word; done
        case $from in
            pipe:0) head -c "$ROOM" >"${last#file:}"; [ "$ROOM" -gt 9999 ] || { echo full >&2; exit 1; } ;;
            file:*) cat "${from#file:}" >"${last#file:}" ;;
        esac"#;
    let sandbox = animated();
    let film = |room: usize| {
        let mut command = sandbox.command(&format!("{RENDER} {RED_ON_BLUE} --frames=3 --fps=1 -o film.mp4"));
        let output = command.env("PATH", sandbox.path("tools")).env("ROOM", room.to_string()).output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    assert!(matches!(film(0), (Some(1), message) if message.contains("needs `ffmpeg`")));

    fs::create_dir(sandbox.path("tools")).unwrap();
    fs::write(sandbox.path("tools/ffmpeg"), FFMPEG).unwrap();
    fs::set_permissions(sandbox.path("tools/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(film(10_000), (Some(0), String::new()));
    let (frames, frame_bytes) = (fs::read(sandbox.path("film.mp4")).unwrap(), 24 * 16 * 4);
    let centres: Vec<&[u8]> = frames.chunks(frame_bytes).map(|frame| &frame[4 * (8 * 24 + 12)..][..3]).collect();
    assert_eq!(centres, [[255, 0, 0], [255, 0, 0], [0, 0, 255]]);

    assert!(
        matches!(film(frame_bytes), (Some(1), message) if message.contains("full") && message.contains("unfinished"))
    );
    assert_eq!(fs::read(sandbox.path("film-unfinished.mp4")).unwrap(), frames[..frame_bytes]);
    assert_eq!((fs::read(sandbox.path("film.mp4")).unwrap(), sandbox.outputs().len()), (frames, 4));
}
