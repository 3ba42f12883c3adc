//! The viewer, in a real window.

use image::RgbImage;
use sunlit_tests::desktop::Desktop;

use crate::sandbox::{RED_ON_BLUE, Sandbox};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn is(picture: &RgbImage, x: u32, y: u32, color: [u8; 3]) -> bool {
    picture[(x, y)].0.iter().zip(color).all(|(got, wanted)| got.abs_diff(wanted) < 8)
}

/// Whether the square has the place and size that this picture's size gives it. The panel covers the top left.
fn shows_the_square(picture: &RgbImage) -> bool {
    let (width, height) = picture.dimensions();
    let right = width / 2 + height / 8;
    let bottom = height / 2 + height / 8;
    is(picture, right - 3, bottom - 3, RED)
        && is(picture, right + 3, bottom - 3, BLUE)
        && is(picture, right - 3, bottom + 3, BLUE)
        && is(picture, width - 1, height - 1, BLUE)
}

#[track_caller]
fn wait_for_the_square(desktop: &mut Desktop) {
    desktop.wait_for("the square, filling the window", |desktop| shows_the_square(&desktop.picture()).then_some(()));
}

fn view_the_square(sandbox: &Sandbox) -> Desktop {
    let mut desktop = Desktop::open(sandbox.command(&format!("view square.gltf --size=800x480 {RED_ON_BLUE}")));
    wait_for_the_square(&mut desktop);
    desktop
}

#[test]
fn the_picture_follows_the_window_through_resizing_and_hiding() {
    let sandbox = Sandbox::new();
    let mut desktop = view_the_square(&sandbox);
    // No waiting here, so that sizes change in the middle of frames.
    for size in [[1, 1], [801, 599], [2, 700], [333, 1], [97, 61]].into_iter().cycle().take(200) {
        desktop.resize(size);
    }
    for size in [[1, 1], [2, 700], [333, 1]] {
        desktop.resize(size);
        desktop.wait_for_new_frames();
    }
    desktop.resize([801, 599]);
    wait_for_the_square(&mut desktop);

    desktop.hide();
    desktop.resize([900, 300]);
    desktop.show();
    wait_for_the_square(&mut desktop);
    assert_eq!(desktop.close(), Some(0));
}

#[test]
fn p_saves_the_picture_without_the_panel() {
    let sandbox = Sandbox::new();
    let mut desktop = view_the_square(&sandbox);
    desktop.wait_for("the panel", |desktop| (!is(&desktop.picture(), 30, 30, BLUE)).then_some(()));
    desktop.type_letter('p');
    let saved = desktop.wait_for("a screenshot", |_| image::open(sandbox.path("sunlit-screenshot.png")).ok());
    let saved = saved.into_rgb8();
    assert_eq!(saved.dimensions(), (800, 480));
    assert!(shows_the_square(&saved) && is(&saved, 30, 30, BLUE));
    assert_eq!(desktop.close(), Some(0));
}

#[test]
fn saving_the_file_reloads_it_and_its_animation_loops() {
    let sandbox = Sandbox::new();
    let mut desktop = view_the_square(&sandbox);
    sandbox.edit_scene(|scene| scene["materials"][0]["emissiveFactor"] = [0, 1, 0].into());
    desktop.wait_for("a green square", |desktop| is(&desktop.picture(), 400, 240, GREEN).then_some(()));
    assert_eq!(desktop.close(), Some(0));

    sandbox.add_animations();
    let mut desktop = Desktop::open(sandbox.command(&format!("view square.gltf --size=800x480 {RED_ON_BLUE}")));
    for (x, what) in [(350, "the start"), (480, "the square further right"), (350, "the start again")] {
        desktop.wait_for(what, |desktop| is(&desktop.picture(), x, 280, GREEN).then_some(()));
    }
    assert_eq!(desktop.close(), Some(0));
}

#[test]
fn a_saved_file_is_lit_as_it_would_be_when_opened() {
    let sandbox = Sandbox::new();
    let mut desktop = Desktop::open(sandbox.command("view square.gltf --size=800x480 --bounces=0 --exposure=0"));
    let is_dark = |desktop: &Desktop| is(&desktop.picture(), 780, 20, [0; 3]);
    desktop.wait_for("daylight", |desktop| (!is_dark(desktop)).then_some(()));
    sandbox.edit_scene(|scene| {
        scene["cameras"] = serde_json::json!([{ "type": "perspective", "perspective": { "yfov": 1, "znear": 0.1 } }]);
        scene["nodes"][0]["camera"] = 0.into();
    });
    desktop.wait_for("the dark of a scene with its own camera and emitter", |desktop| is_dark(desktop).then_some(()));
    assert_eq!(desktop.close(), Some(0));
}

#[test]
fn a_drag_orbits_the_camera() {
    let sandbox = Sandbox::new();
    let mut desktop = view_the_square(&sandbox);
    desktop.move_pointer([700, 450]);
    desktop.hold_left_button();
    desktop.wait_for_new_frames();
    desktop.move_pointer([500, 450]);
    // Seen from the side the square is narrower, and still in the middle. The motion before the press must not tilt it.
    desktop.wait_for("the square, turned", |desktop| {
        let picture = desktop.picture();
        let is_upright = is(&picture, 410, 188, RED) && is(&picture, 410, 292, RED);
        (is_upright && is(&picture, 450, 240, BLUE)).then_some(())
    });
    assert_eq!(desktop.close(), Some(0));
}

#[test]
fn the_demo_presents_and_closes_while_hidden() {
    let sandbox = Sandbox::new();
    let mut desktop = Desktop::open(sandbox.command("demo --size=400x120 --bounces=1"));
    desktop.wait_for("a picture beside the panel", |desktop| {
        let picture = desktop.picture();
        let colors: std::collections::HashSet<_> = (0..picture.height()).map(|y| picture[(390, y)]).collect();
        (colors.len() > 16).then_some(())
    });
    desktop.hide();
    assert_eq!(desktop.close(), Some(0));
}
