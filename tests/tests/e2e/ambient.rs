//! `reflect` and `raster` take their ambient light from the world.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit_tests::*;

const SIZE: [u32; 2] = [32, 24];
const COLOR: Vec3 = Vec3::new(0.7, 0.5, 0.3);

/// From the inside of a hollow ball, under a bright sky.
fn closed_room() -> World {
    let mut world = stage(Camera::perspective(1.0), [0.3, 0.2, 0.5], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::splat(100.0)));
    spawn(
        &mut world,
        Geometry::uv_sphere(2.0, 48),
        Material::diffuse(COLOR).with(|wall| wall.double_sided = true),
        DOWN,
    );
    world
}

#[test]
fn a_closed_room_has_no_sky_light_and_all_its_bounces_smoothly_from_the_first_sample() {
    for mode in [Mode::Reflect, Mode::Raster] {
        let (mut world, mut rig) = (closed_room(), Rig::new(Tracer::Compute, mode, SIZE));
        assert_eq!(mean(&rig.frame(&mut world)), Vec3::ZERO, "{mode}");

        // From the centre, every bounce is spread evenly, so they add up to a geometric series.
        let lamp = world.spawn(Light::point(4.0 * PI)).id();
        let picture = rig.frame(&mut world);
        picture.radiance().iter().for_each(|&pixel| assert_near(pixel, COLOR / (1.0 - COLOR), 0.08, mode));
        assert_eq!(rig.render(&mut world, 1).radiance(), picture.radiance(), "{mode} does not repeat");
        rig.view.settings.bounces = 1;
        assert_near(mean(&rig.frame(&mut world)), COLOR, 0.01, "one bounce");

        rig.view.settings.bounces = sunlit::Settings::UNLIMITED_BOUNCES;
        rig.settle(&mut world);
        world.despawn(lamp);
        let left = (0..60).map(|_| mean(&rig.frame(&mut world)).x).last().unwrap();
        assert!(left < 0.1 * mean(&picture).x, "{mode} has {left} left in a running game");
    }
}

#[test]
fn a_floor_under_a_roof_has_the_sky_that_it_sees_on_every_tracer() {
    let mut world = stage(Camera::orthographic(0.2), [0.0, 0.5, 0.0], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut world, Geometry::plane(50.0, 50.0), Material::diffuse([1.0; 3]), Transform::IDENTITY);
    spawn(&mut world, Geometry::plane(2.0, 2.0), Material::diffuse([0.0; 3]), Transform::from_xyz(0.0, 1.0, 0.0));
    // The form factor of a square that is twice as wide as it is far.
    let hidden = 4.0 / PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan();
    for tracer in tracers() {
        let picture = Rig::new(tracer, Mode::Reflect, SIZE).render(&mut world, 1);
        assert_near(mean(&picture), Vec3::splat(1.0 - hidden), 0.04, tracer);
    }
}
