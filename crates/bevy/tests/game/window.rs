//! A real window, on an X server of the test's own.
#![cfg(target_os = "linux")]

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use bevy::prelude::*;
use bevy::render::view::screenshot::Screenshot;
use bevy::winit::WinitPlugin;
use sunlit_bevy::prelude::*;

use crate::rig::*;

struct Xvfb(Child);

impl Xvfb {
    fn start() -> Self {
        let server = Command::new("Xvfb").args(["-displayfd", "1", "-nolisten", "tcp"]).stdout(Stdio::piped()).spawn();
        let mut server = Self(server.expect("`cargo xtask test-bevy` installs Xvfb"));
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        // SAFETY: it is this test's turn, so no other one is running.
        unsafe { std::env::set_var("DISPLAY", format!(":{number}")) };
        server
    }
}

impl Drop for Xvfb {
    fn drop(&mut self) {
        // SAFETY: as above.
        unsafe { std::env::remove_var("DISPLAY") };
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn a_window_shows_sunlit_is_resized_and_goes_back_to_bevy() {
    let (_turn, _server) = (take_turn(), Xvfb::start());
    let window =
        WindowPlugin { primary_window: Some(Window { resolution: (48, 48).into(), ..default() }), ..default() };
    let mut app = App::new();
    app.add_plugins((plugins().set(window).set(WinitPlugin { run_on_any_thread: true }), SunlitPlugin));
    app.insert_resource(GlobalAmbientLight::NONE);

    let world = app.world_mut();
    world.spawn(sun());
    let white = MeshMaterial3d::<StandardMaterial>(world.add_asset(matte(Vec3::ONE)));
    let [wall, roof] =
        [Cuboid::new(20.0, 9.0, 0.01), Cuboid::from_length(0.8)].map(|shape| Mesh3d(world.add_asset(shape)));
    world.spawn((wall, white.clone()));
    world.spawn((roof, white, Transform::from_xyz(3.5, 0.0, 3.5)));
    let camera = world.spawn(camera()).id();

    let (sender, receiver) = mpsc::channel();
    app.add_systems(Update, move |world: &mut World, mut frames: Local<u32>, mut step: Local<u32>| {
        *frames += u32::from(!world.resource::<SunlitStatus>().is_streaming() || *frames >= 20);
        if *frames == 19 {
            *frames = 20;
            world.spawn(Screenshot::primary_window()).observe(keep_picture);
        }
        let Some(picture) = world.remove_resource::<Picture>() else { return };
        sender.send(picture).unwrap();
        (*frames, *step) = (0, *step + 1);
        match *step {
            1 => world.query::<&mut Window>().single_mut(world).unwrap().resolution.set(71.0, 41.0),
            2 => _ = world.entity_mut(camera).remove::<SunlitCamera>(),
            _ => _ = world.write_message(AppExit::Success),
        }
    });
    assert_eq!(app.run(), AppExit::Success);
    assert_no_errors();

    let pictures: Vec<Picture> = receiver.try_iter().collect();
    assert_eq!(
        pictures.iter().map(|picture| picture.0.size().to_array()).collect::<Vec<_>>(),
        [[48, 48], [71, 41], [71, 41]]
    );
    for (picture, middle) in pictures.iter().zip([0.0, 0.0, 0.5]) {
        assert_near(picture.at(0.0, 0.0), [middle; 3], 0.15, "only Sunlit casts the shadow");
        assert_near(picture.at(0.0, 0.7), [0.5; 3], 0.1, "the wall");
    }
}
