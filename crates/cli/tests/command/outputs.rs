//! No command destroys a file, or leaves a partial one.

use std::fs;

use serde_json::json;

use crate::sandbox::{RED_ON_BLUE, Sandbox};

const TINY: &str = "--size=16x16 --spp=1";

/// The device is wrong too, so the message shows that the output was checked first.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, arguments: &str, cause: &str) {
    let before = sandbox.snapshot();
    let message = sandbox.run(&format!("{arguments} --device=abacus"), 1).stderr;
    assert!(message.contains("cannot write") && message.contains(cause), "{arguments}: {message}");
    assert!(sandbox.snapshot() == before, "{arguments} has changed a file");
}

fn with_pictures(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        image::RgbImage::new(2, 1).save(sandbox.path(name)).unwrap();
    }
    sandbox
}

#[test]
fn an_unwritable_output_is_refused_before_any_work() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("folder.png")).unwrap();
    assert_refused(&sandbox, "render absent.gltf -o nowhere/out.png", "nowhere");
    assert_refused(&sandbox, "render absent.gltf -o folder.png", "directory");
    assert_refused(&sandbox, "render absent.gltf -o out.png --stats=nowhere/stats.json", "nowhere");
    assert_refused(&sandbox, "demo -o nowhere/out.png", "nowhere");
    assert_refused(&sandbox, "bench absent.gltf --json=nowhere/bench.json", "nowhere");
}

#[test]
fn an_output_may_not_be_an_input_or_another_output() {
    let sandbox = with_pictures(&["paint.png", "sky.png"]);
    sandbox.add_texture("paint.png");
    fs::rename(sandbox.path("square.bin"), sandbox.path("buffer.json")).unwrap();
    sandbox.edit_scene(|scene| scene["buffers"][0]["uri"] = "buffer.json".into());
    fs::copy(sandbox.path("square.gltf"), sandbox.path("scene.json")).unwrap();
    fs::create_dir(sandbox.path("folder")).unwrap();
    fs::hard_link(sandbox.path("paint.png"), sandbox.path("hard.png")).unwrap();
    for arguments in [
        "render square.gltf -o paint.png",
        "render square.gltf -o folder/../paint.png",
        "render square.gltf -o hard.png",
        "render square.gltf -o out.png --stats=square.gltf",
        "render square.gltf -o out.png --stats=buffer.json",
        "render scene.json -o out.png --stats=./scene.json",
        "render square.gltf -o sky.png --env=sky.png",
        "render square.gltf -o out.png --stats=./out.png",
        "demo -o ./sky.png --env=sky.png",
        "bench scene.json --json=scene.json",
        "bench square.gltf --json=buffer.json",
    ] {
        assert_refused(&sandbox, arguments, "same file");
    }
}

#[test]
fn an_image_that_the_model_names_is_an_input_even_if_it_is_not_drawn() {
    let sandbox = with_pictures(&["unused.png", "Other Case.png"]);
    fs::write(sandbox.path("broken.png"), "not a picture yet").unwrap();
    sandbox.add_texture("broken.png");
    sandbox.edit_scene(|scene| {
        let uris = ["broken.png", "unused.png", "missing.png", "other%20case.png"];
        scene["images"] = uris.map(|uri| json!({ "uri": uri })).into();
    });
    for name in ["broken.png", "unused.png", "missing.png"] {
        assert_refused(&sandbox, &format!("render square.gltf -o {name}"), "same file");
    }
    let output = sandbox.command("render square.gltf --device=abacus").arg("--output=Other Case.png").output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("same file"));
}

#[test]
fn a_report_goes_only_into_a_json_file() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("other.gltf"), "{}").unwrap();
    for command in ["render square.gltf -o out.png --stats", "demo -o out.png --stats", "bench --json"] {
        assert_refused(&sandbox, &format!("{command}=other.gltf"), "not a .json file");
    }
}

#[test]
fn an_earlier_picture_and_report_are_replaced() {
    let sandbox = with_pictures(&["out.png"]);
    fs::write(sandbox.path("stats.JSON"), "{}").unwrap();
    sandbox.run(&format!("render square.gltf -o out.png --stats=stats.JSON {TINY} {RED_ON_BLUE}"), 0);
    assert_eq!(sandbox.center_of("out.png"), [255, 0, 0]);
    assert_eq!(sandbox.read_json("stats.JSON")["samples"], 1);
}

#[test]
fn a_failure_names_its_cause_and_leaves_an_earlier_output_alone() {
    let sandbox = with_pictures(&["out.png"]);
    let before = sandbox.snapshot();
    for (arguments, cause) in [
        ("absent.gltf", "absent.gltf"),
        ("square.gltf --device=abacus", "match \"abacus\""),
        ("square.gltf --animation=0", "the scene has none"),
    ] {
        let message = sandbox.run(&format!("render {arguments} -o out.png --stats=stats.json"), 1).stderr;
        assert!(message.contains(cause), "{message}");
        assert!(sandbox.snapshot() == before, "{arguments}");
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_link_does_not_hide_what_an_output_would_replace() {
        let sandbox = with_pictures(&["paint.png"]);
        sandbox.add_texture("paint.png");
        fs::write(sandbox.path("notes.txt"), "mine").unwrap();
        for (link, target) in [
            ("link.png", "paint.png"),
            ("here", "."),
            ("dangling.json", "out.png"),
            ("notes.json", "notes.txt"),
            ("notes.png", "notes.txt"),
            ("loop.png", "loop.png"),
        ] {
            symlink(target, sandbox.path(link)).unwrap();
        }
        assert_refused(&sandbox, "render square.gltf -o link.png", "same file");
        assert_refused(&sandbox, "render square.gltf -o here/paint.png", "same file");
        assert_refused(&sandbox, "render square.gltf -o out.png --stats=dangling.json", "same file");
        assert_refused(&sandbox, "render square.gltf -o out.png --stats=notes.json", "not a .json file");
        assert_refused(&sandbox, "render square.gltf -o notes.png", "not a .png file");
        assert_refused(&sandbox, "render square.gltf -o loop.png", "links");
    }

    #[test]
    fn outputs_go_through_links_and_keep_their_permissions() {
        let sandbox = Sandbox::new();
        fs::create_dir(sandbox.path("kept")).unwrap();
        symlink("kept/first.png", sandbox.path("out.png")).unwrap();
        symlink("kept/first.json", sandbox.path("stats.json")).unwrap();
        let mode = |name: &str| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
        let render = format!("render square.gltf -o out.png --stats=stats.json {TINY} {RED_ON_BLUE}");
        sandbox.run(&render, 0);
        assert_eq!([mode("kept/first.png"), mode("kept/first.json")], [mode("square.gltf"); 2]);

        for (name, mode) in [("kept/first.png", 0o600), ("kept/first.json", 0o664)] {
            fs::write(sandbox.path(name), "earlier").unwrap();
            fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
        }
        sandbox.run(&render, 0);
        assert!(sandbox.path("out.png").is_symlink() && sandbox.path("stats.json").is_symlink());
        assert_eq!([mode("kept/first.png"), mode("kept/first.json")], [0o600, 0o664]);
        assert_eq!(sandbox.center_of("kept/first.png"), [255, 0, 0]);
        assert_eq!(sandbox.read_json("kept/first.json")["samples"], 1);
        assert_eq!(sandbox.path("kept").read_dir().unwrap().count(), 2);
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_full_disk_is_a_failure() {
        let message = Sandbox::new().run(&format!("render square.gltf -o out.png --stats=/dev/full {TINY}"), 1).stderr;
        assert!(message.contains("cannot write /dev/full"), "{message}");
    }

    #[test]
    fn a_report_can_go_to_standard_output_wherever_that_leads() {
        let sandbox = Sandbox::new();
        let render = format!("render square.gltf -o out.png --stats=/dev/stdout {TINY}");
        assert!(sandbox.run(&render, 0).stdout.contains("\"samples\": 1"));

        fs::write(sandbox.path("log"), "earlier\n").unwrap();
        let log = fs::File::options().append(true).open(sandbox.path("log")).unwrap();
        assert!(sandbox.command(&render).stdout(log).status().unwrap().success());
        let log = fs::read_to_string(sandbox.path("log")).unwrap();
        assert!(log.starts_with("earlier\n{") && log.contains("\"samples\": 1"), "{log}");
    }
}
