//! The game loop and the plugin, with no window.

use image::RgbImage;
use sunlit::bevy_app::App;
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
    (view.settings.exposure, view.settings.tone_map) = (Exposure::Manual(0.0), ToneMap::None);
    (view.settings.area, view.settings.bounces) = (area, 0);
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
