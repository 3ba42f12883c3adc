//! With default settings, `realtime` has the light of every bounce, and only where that light can get.

use std::f32::consts::PI;

use sunlit::DebugView;
use sunlit::prelude::*;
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
