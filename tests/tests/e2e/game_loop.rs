//! The game loop and the plugin.

use image::RgbImage;
use sunlit::bevy_app::App;
use sunlit::bevy_ecs::message::{
    Message, MessageReader, MessageRegistry, MessageWriter, Messages, message_update_system,
};
use sunlit::prelude::*;
use sunlit::{Exposure, PixelFormat, SunlitPlugin, ToneMap, egui};
use sunlit_tests::*;

fn screenshot(game: &GameLoop) -> RgbImage {
    let folder = tempfile::tempdir().unwrap();
    game.save_screenshot(folder.path().join("shot.png")).unwrap();
    assert_valid();
    image::open(folder.path().join("shot.png")).unwrap().into_rgb8()
}

/// A camera in front of a wall of this colour, with its own view.
fn booth(world: &mut World, x: f32, color: Vec3, area: [f32; 4]) -> Entity {
    spawn(world, Geometry::quad(9.0, 9.0), Material::emissive(color), Transform::from_xyz(x, 0.0, -1.0));
    let mut view = View::new([4, 4]);
    view.settings.exposure = Exposure::Manual(0.0);
    view.settings.tone_map = ToneMap::None;
    view.settings.area = area;
    view.settings.bounces = 0;
    world.spawn((view, Camera::default(), Transform::from_xyz(x, 0.0, 0.0))).id()
}

#[test]
fn views_share_the_window_with_the_smallest_and_the_interface_on_top() {
    let mut game = GameLoop::on(gpu(), "Test").unwrap();
    game.world.resource_mut::<Window>().size = [41, 20];
    game.schedule.add_systems(|ui: Res<Ui>| {
        let across_both = egui::Rect::from_min_max(egui::pos2(10.0, 15.0), egui::pos2(30.0, 20.0));
        ui.debug_painter().rect_filled(across_both, 0.0, egui::Color32::WHITE);
    });
    game.step(0.0).unwrap();
    assert_eq!([(0, 0), (20, 17)].map(|place| screenshot(&game)[place].0), [[0; 3], [255; 3]], "with no camera");

    booth(&mut game.world, 0.0, Vec3::Z, [0.4, 0.0, 0.2, 0.25]);
    booth(&mut game.world, 20.0, Vec3::X, [0.0, 0.0, 0.5, 1.0]);
    booth(&mut game.world, 40.0, Vec3::Y, [0.5, 0.0, 0.5, 1.0]);
    game.step(0.0).unwrap();
    let picture = screenshot(&game);
    let got = [(20, 10), (21, 10), (40, 19), (20, 2), (12, 17), (28, 17)].map(|place| picture[place].0);
    assert_eq!(got, [[255, 0, 0], [0, 255, 0], [0, 255, 0], [0, 0, 255], [255; 3], [255; 3]]);

    let folder = tempfile::tempdir().unwrap();
    game.world.resource_mut::<Window>().screenshot = Some(folder.path().join("asked.png"));
    game.step(0.0).unwrap();
    assert_eq!(image::open(folder.path().join("asked.png")).unwrap().into_rgb8(), picture);
    assert_eq!(game.world.resource::<Window>().screenshot, None);
}

#[test]
fn the_world_is_followed_while_no_view_shows_it() {
    let mut game = GameLoop::on(gpu(), "Test").unwrap();
    game.world.resource_mut::<Window>().size = [4, 4];
    let camera = booth(&mut game.world, 0.0, Vec3::Y, [0.0; 4]);
    let ball = game.world.spawn((Sphere::new(1.0), Transform::from_xyz(0.0, 0.0, 5.0))).id();
    let instances_after_a_step = |game: &mut GameLoop| {
        game.step(0.0).unwrap();
        game.world.resource::<Renderer>().scene_stats().instances
    };
    assert_eq!(instances_after_a_step(&mut game), 2);
    assert_eq!(game.world.get::<GlobalTransform>(ball).unwrap().translation().z, 5.0);
    game.world.despawn(ball);
    assert_eq!(instances_after_a_step(&mut game), 1);

    game.world.get_mut::<View>(camera).unwrap().settings.area = [0.0, 0.0, 1.0, 1.0];
    game.step(0.0).unwrap();
    assert_eq!(screenshot(&game)[(2, 2)].0, [0, 255, 0]);
}

#[test]
fn a_press_lasts_one_frame_and_the_clock_can_be_paused() {
    #[derive(Resource, Default)]
    struct Seen(Vec<(bool, bool, bool, f32)>);
    let mut game = GameLoop::on(gpu(), "Test").unwrap();
    game.world.init_resource::<Seen>();
    game.schedule.add_systems(|input: Res<Input>, time: Res<Time>, mut seen: ResMut<Seen>| {
        seen.0.push((input.was_pressed(Key::A), input.is_held(Key::A), input.was_released(Key::A), time.elapsed()));
    });
    game.world.resource_mut::<Input>().press(Key::A);
    game.step(0.0625).unwrap();
    game.step(60.0).unwrap();
    game.world.resource_mut::<Input>().release(Key::A);
    game.world.resource_mut::<Time>().speed = 0.0;
    game.step(0.0625).unwrap();
    let wanted = [(true, true, false, 0.0625), (false, true, false, 0.1625), (false, false, true, 0.1625)];
    assert_eq!(game.world.resource::<Seen>().0, wanted);
}

#[test]
fn messages_are_read_once_and_expire_whether_or_not_the_game_updates_them() {
    #[derive(Message)]
    struct Ping;
    #[derive(Resource, Default)]
    struct Heard(usize);
    fn hear(mut pings: MessageReader<Ping>, mut heard: ResMut<Heard>) {
        heard.0 += pings.read().count();
    }
    fn ping(mut pings: MessageWriter<Ping>) {
        pings.write(Ping);
    }

    for game_updates_them in [false, true] {
        let mut game = GameLoop::on(gpu(), "Test").unwrap();
        game.world.resource_mut::<Window>().size = [4, 4];
        game.world.init_resource::<Heard>();
        MessageRegistry::register_message::<Ping>(&mut game.world);
        game.world.write_message(Ping);
        // The reader comes first, so each message has to last into the next frame.
        game.schedule.add_systems((message_update_system.run_if(move || game_updates_them), hear, ping).chain());
        for _ in 0..10 {
            game.step(0.0).unwrap();
        }
        assert_eq!(game.world.resource::<Heard>().0, 10, "{game_updates_them}");
        assert_eq!(game.world.resource::<Messages<Ping>>().len(), 2, "{game_updates_them}");
    }
}

#[test]
fn a_renderer_that_has_missed_many_frames_shows_the_world_as_it_is_now() {
    let mut world = stage(Camera::perspective(0.5), [0.0, 0.0, 3.0], [0.0; 3]);
    let ball = |color: Vec3| (Sphere::new(1.0), Materials::new(Material::emissive(color)));
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [4, 4]).with(|settings| settings.bounces = 0);
    let mut shown = world.spawn(ball(Vec3::X)).id();
    assert_eq!(pixel(&rig.frame(&mut world), 2, 2), Vec3::X);
    for _ in 0..1000 {
        world.despawn(shown);
        shown = world.spawn(ball(Vec3::Y)).id();
    }
    assert_eq!(pixel(&rig.frame(&mut world), 2, 2), Vec3::Y);
    assert_eq!(rig.renderer.scene_stats().instances, 1);
}

#[test]
fn the_plugin_draws_every_view_and_exits_when_a_frame_fails() {
    let mut app = App::new();
    app.add_plugins(SunlitPlugin::new(Renderer::new(gpu()).unwrap()));
    let camera = booth(app.world_mut(), 0.0, Vec3::Y, [0.0, 0.0, 1.0, 1.0]);
    app.update();
    let pending = app.world_mut().resource_scope(|world, mut renderer: Mut<'_, Renderer>| {
        renderer.read_pixels(world.get(camera).unwrap(), PixelFormat::Rgba8).unwrap()
    });
    assert_eq!((pending.wait().unwrap(), app.should_exit()), ([0, 255, 0, 255].repeat(16), None));
    assert_valid();
    app.world_mut().entity_mut(camera).insert(Camera::perspective(0.0));
    app.update();
    assert!(app.should_exit().is_some_and(|exit| exit.is_error()));
}

#[cfg(target_os = "linux")]
mod in_a_window {
    use std::process::Command;

    use sunlit_tests::desktop::Desktop;
    use tempfile::NamedTempFile;

    fn open() -> (Desktop, NamedTempFile) {
        let log = NamedTempFile::new().unwrap();
        let mut game = Command::new(env!("CARGO_BIN_EXE_log-input"));
        game.stdout(log.reopen().unwrap()).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        (Desktop::open(game), log)
    }

    /// Types a key, and returns the log once the game has seen it and everything before it.
    fn log_up_to(desktop: &mut Desktop, log: &NamedTempFile, letter: char) -> String {
        desktop.type_letter(letter);
        let last_line = format!("released {}\n", letter.to_ascii_uppercase());
        desktop.wait_for(&last_line, |_| std::fs::read_to_string(log).ok().filter(|text| text.contains(&last_line)))
    }

    #[test]
    fn keys_arrive_that_egui_takes_for_the_clipboard() {
        const LEFT_CONTROL: u32 = 0xffe3;
        let (mut desktop, log) = open();
        log_up_to(&mut desktop, &log, 'a');
        desktop.set_key(LEFT_CONTROL, true);
        for letter in ['c', 'x', 'v'] {
            desktop.type_letter(letter);
        }
        desktop.set_key(LEFT_CONTROL, false);
        let text = log_up_to(&mut desktop, &log, 'z');
        for key in ["ControlLeft", "C", "X", "V"] {
            assert!(
                text.contains(&format!("pressed {key}\n")) && text.contains(&format!("released {key}\n")),
                "{text}"
            );
        }
    }

    #[test]
    fn motion_is_the_same_whether_or_not_the_cursor_is_grabbed() {
        let (mut desktop, log) = open();
        desktop.resize([200, 200]);
        desktop.move_pointer([20, 100]);
        let total_motion = |text: String| -> f32 {
            text.lines().filter_map(|line| line.strip_prefix("moved ")).map(|x| x.parse::<f32>().unwrap()).sum()
        };
        let mut before = total_motion(log_up_to(&mut desktop, &log, 'a'));
        for (state, marks) in [("free", ['b', 'c']), ("grabbed", ['d', 'e']), ("free again", ['h', 'i'])] {
            for counts in [5, 5, 5, 7] {
                desktop.move_pointer_by([counts, 0]);
            }
            let after = total_motion(log_up_to(&mut desktop, &log, marks[0]));
            assert_eq!(after - before, 22.0, "{state}");
            before = after;
            desktop.type_letter('g');
            log_up_to(&mut desktop, &log, marks[1]);
            desktop.wait_for_new_frames();
        }
    }
}
