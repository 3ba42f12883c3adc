//! With default settings, `realtime` has the light of every bounce, and only where that light can get.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{DebugView, Quality};
use sunlit_tests::*;

const SIZE: [u32; 2] = [48, 32];
const ALBEDO: f32 = 0.8;

fn realtime(tracer: Tracer) -> Rig {
    let mut rig = Rig::new(tracer, Mode::Realtime, SIZE);
    rig.view = View::realtime();
    (rig.view.settings.size, rig.view.settings.target_frame_time) = (SIZE, None);
    rig
}

fn mean_of_frames(rig: &mut Rig, world: &mut World, frames: u32) -> Vec3 {
    (0..frames).map(|_| mean(&rig.frame(world))).sum::<Vec3>() / frames as f32
}

/// Two rooms on one floor, with a door in the wall of 10 cm between them. The camera is in one, and a lamp in the other.
/// They stand at an angle, so that the wall runs through the cache's cells anyhow.
struct Rooms {
    world: World,
    camera: Entity,
    door: Entity,
}

fn placed(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_rotation(Quat::from_rotation_y(0.6)) * Transform::from_xyz(x, y, z)
}

impl Rooms {
    fn new() -> Self {
        let mut world = stage(Camera::perspective(1.0), placed(0.0, 1.2, 2.8).translation, [0.0, 1.0, 0.0]);
        let camera = world.query::<(Entity, &Camera)>().single(&world).unwrap().0;
        let plaster = Handle::new(Material::diffuse([ALBEDO; 3]).with(|plaster| plaster.double_sided = true));
        spawn(&mut world, Geometry::cuboid([3.0, 2.4, 6.0]), plaster.clone(), placed(0.0, 1.2, 0.0));
        spawn(&mut world, Geometry::cuboid([2.6, 2.6, 0.1]), plaster.clone(), placed(-0.3, 1.2, 0.0));
        let door = spawn(&mut world, Geometry::cuboid([0.8, 2.6, 0.08]), plaster, placed(1.2, 1.2, 0.0));
        world.spawn((Light::point(10.0), placed(-0.8, 1.8, -0.8)));
        Self { world, camera, door }
    }

    fn open_door(&mut self, is_open: bool) {
        *self.world.get_mut(self.door).unwrap() = placed(if is_open { 0.4 } else { 1.2 }, 1.2, 0.0);
    }
}

#[test]
fn a_closed_room_has_the_light_of_all_its_bounces_on_every_tracer() {
    // From the centre of a hollow ball, every bounce is spread evenly, so they add up to a geometric series.
    let mut world = stage(Camera::perspective(1.0), [0.3, 0.2, 0.5], Vec3::ZERO);
    let color = Vec3::new(ALBEDO, 0.6, 0.3);
    spawn(
        &mut world,
        Geometry::uv_sphere(2.0, 48),
        Material::diffuse(color).with(|wall| wall.double_sided = true),
        DOWN,
    );
    world.spawn(Light::point(4.0 * PI));
    for tracer in tracers() {
        let mut rig = realtime(tracer);
        let picture = rig.render(&mut world, 16);
        assert!((mean(&picture) * (1.0 - color) / color).abs_diff_eq(Vec3::ONE, 0.03), "{tracer}: {}", mean(&picture));
        assert_eq!(rig.render(&mut world, 16).radiance(), picture.radiance(), "{tracer} does not repeat");
    }
    for quality in [Quality::Low, Quality::High] {
        let picture = realtime(Tracer::Compute).with(|settings| settings.quality = quality).render(&mut world, 16);
        assert_near(mean(&picture), color / (1.0 - color), 0.03, quality);
    }
    let direct = realtime(Tracer::Compute).with(|settings| settings.bounces = 1).render(&mut world, 4);
    assert_near(mean(&direct), color, 0.01, "one bounce");
}

#[test]
fn a_room_has_all_the_light_that_comes_through_a_door_and_loses_it_when_that_closes() {
    let mut rooms = Rooms::new();
    rooms.open_door(true);
    let wanted = mean(&Rig::new(Tracer::Compute, Mode::Path, SIZE).render(&mut rooms.world, 64));
    let mut rig = realtime(Tracer::Compute);
    rig.render(&mut rooms.world, 32);
    assert_near(mean_of_frames(&mut rig, &mut rooms.world, 16), wanted, 0.05, "with the door open");

    rooms.open_door(false);
    let left = (0..30).map(|_| mean(&rig.frame(&mut rooms.world)).x).last().unwrap() / wanted.x;
    assert!(left < 0.02, "{left} of the light is left after half a second");
}

#[test]
fn a_dark_room_stays_dark_while_another_view_fills_the_cache_in_the_bright_one_beside_it() {
    let Rooms { mut world, camera, .. } = Rooms::new();
    // As far from the wall as the first camera, so that both use cells of one size there.
    let opposite = placed(0.0, 1.2, -2.8).looking_at(Vec3::Y, Vec3::Y);
    let mut rig = realtime(Tracer::Compute).with(|settings| settings.camera = Some(camera));
    let mut bright = realtime(Tracer::Compute).view;
    bright.settings.camera = Some(world.spawn((Camera::perspective(1.0), opposite)).id());
    rig.view.settings.debug_view = Some(DebugView::Noisy);
    for _ in 0..16 {
        rig.renderer.draw(&mut world, &mut bright).unwrap();
        let dark = rig.frame(&mut world);
        let leak = mean(&dark).x / mean(&rig.renderer.read(&mut bright).unwrap()).x;
        assert!(leak < 1e-4, "{leak}");
    }
}

#[test]
fn bright_lamps_in_the_next_room_add_no_noise() {
    let mut world = Rooms::new().world;
    world.spawn((Light::point(1.0), placed(0.5, 2.0, 2.0)));
    let mut rig = realtime(Tracer::Compute);
    let [clean, other_noise] = [0, 1].map(|seed| {
        rig.view.settings.seed = seed;
        rig.render(&mut world, 20)
    });
    // More than the light BVH reads as one list.
    for index in 0..20 {
        world.spawn((
            Light::point(30.0),
            placed(0.12 * index as f32 - 1.2, 1.0 + 0.05 * index as f32, -0.5 - (index % 3) as f32),
        ));
    }
    let (error, usual) = (difference(&rig.render(&mut world, 20), &clean), difference(&other_noise, &clean));
    assert!(error < 2.0 * usual, "{error} against {usual}");
}

#[test]
fn a_muzzle_flash_is_gone_in_six_frames() {
    let mut world = Rooms::new().world;
    world.spawn((Light::point(1.0), placed(0.5, 2.0, 2.0)));
    let mut rig = realtime(Tracer::Compute);
    let before = mean(&rig.render(&mut world, 16)).x;
    let flash = world.spawn((Light::point(4.0), placed(0.0, 1.2, 1.5))).id();
    let during = (0..3).map(|_| mean(&rig.frame(&mut world)).x).last().unwrap();
    world.despawn(flash);
    let after = (0..6).map(|_| mean(&rig.frame(&mut world)).x).last().unwrap();
    assert!(during > 4.0 * before && (after / before - 1.0).abs() < 0.15, "{before}, {during}, {after}");
}

#[test]
fn a_moving_beam_is_where_it_points_on_every_frame_and_keeps_its_edge() {
    let mut world = stage(Camera::orthographic(4.0), 3.0 * Vec3::Z, Vec3::ZERO);
    spawn(&mut world, Geometry::quad(20.0, 20.0), Material::diffuse([1.0; 3]), Transform::IDENTITY);
    let torch = world.spawn((Light::spot(4.0 * PI, 0.3, 0.301), Transform::from_xyz(-2.0, 0.0, 2.0))).id();
    let mut rig = realtime(Tracer::Compute);
    rig.render(&mut world, 8);
    for step in 1..=6 {
        // A metre is 8 pixels, and the beam's radius is 5.
        world.get_mut::<Transform>(torch).unwrap().translation.x += 0.5;
        let (picture, center) = (rig.frame(&mut world), 8 + 4 * step);
        let [behind, trailing, leading, ahead] = [-8, -3, 2, 7].map(|x| pixel(&picture, (center + x) as u32, 16).x);
        assert!(behind + ahead < 0.01 && trailing.min(leading) > 0.88, "{behind}, {trailing}, {leading}, {ahead}");
    }
}

#[test]
fn rays_learn_the_way_to_a_small_patch_of_light() {
    // The floor is lit only by a spot on the ceiling, which one cosine ray in 100 meets.
    let mut world = stage(Camera::orthographic(0.2), [0.0, 1.0, 0.0], Vec3::ZERO);
    let grey = Handle::new(Material::diffuse([0.3; 3]));
    spawn(&mut world, Geometry::plane(1.0, 1.0), grey.clone(), Transform::IDENTITY);
    spawn(&mut world, Geometry::cuboid([9.0, 0.1, 9.0]), grey, Transform::from_xyz(0.0, 2.05, 0.0));
    world.spawn((Light::spot(100.0, 0.3, 0.4), Transform::from_xyz(0.6, 1.5, 0.3).looking_to(Vec3::Y, Vec3::X)));
    let wanted = mean(&Rig::new(Tracer::Compute, Mode::Path, SIZE).render(&mut world, 256));
    for tracer in tracers() {
        let mut rig = realtime(tracer).with(|settings| settings.debug_view = Some(DebugView::Noisy));
        let hits = |picture: sunlit::Picture| picture.radiance().iter().filter(|pixel| pixel.x > wanted.x).count();
        let (unguided, guided) = (hits(rig.render(&mut world, 1)), hits(rig.render(&mut world, 24)));
        assert!(guided > 5 * unguided, "{tracer}: {unguided} rays, and then {guided}");
        assert_near(mean_of_frames(&mut rig, &mut world, 16), wanted, 0.1, tracer);
    }
}

#[test]
fn at_half_scale_a_wire_keeps_its_light_while_something_else_moves() {
    let mut world = stage(Camera::orthographic(3.2), 3.0 * Vec3::Z, Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::splat(0.1)));
    world.spawn(Light::directional(PI));
    // It fills one column of the picture, which half the samples miss.
    spawn(&mut world, Geometry::quad(0.1, 9.0), Material::diffuse([1.0; 3]), Transform::from_xyz(0.05, 0.0, 0.0));
    let mover =
        spawn(&mut world, Geometry::quad(0.1, 0.1), Material::diffuse([1.0; 3]), Transform::from_xyz(9.0, 0.0, 0.0));
    let mut rig = realtime(Tracer::Compute).with(|settings| settings.render_scale = 0.5);
    for frame in 0..32 {
        world.get_mut::<Transform>(mover).unwrap().translation.x += 0.1;
        let wire = pixel(&rig.frame(&mut world), 24, 16).x;
        assert!(frame < 20 || (wire > 0.75 && wire < 1.15), "frame {frame}: {wire}");
    }
}
