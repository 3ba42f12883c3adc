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

/// Two closed rooms on open ground, askew to the grid. The western one has a crate and a dim lamp.
fn house(camera: Camera, eye: [f32; 3], has_hidden_roof: bool) -> World {
    let mut world = stage(camera, eye, Vec3::ZERO);
    spawn(&mut world, Geometry::plane(200.0, 200.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let mut block = |size: [f32; 3], center: [f32; 3]| {
        let place = Transform { rotation: askew(), ..Transform::from_translation(askew() * Vec3::from(center)) };
        spawn(&mut world, Geometry::cuboid(size), Material::diffuse([0.5; 3]), place)
    };
    [-5.0, 0.0, 5.0].into_iter().for_each(|x| _ = block([0.05, 3.0, 6.05], [x, 1.5, 0.0]));
    let [_, front] = [-3.0, 3.0].map(|z| block([10.0, 3.0, 0.05], [0.0, 1.5, z]));
    block([1.0; 3], [-3.5, 0.5, -1.5]);
    if has_hidden_roof {
        let roof = block([10.6, 0.1, 6.6], [0.0, 3.04, 0.0]);
        [roof, front].into_iter().for_each(|hidden| _ = world.entity_mut(hidden).insert(SeenBy::ALL.without_camera()));
    }
    world.insert_resource(Environment::Constant(Vec3::splat(f32::from(has_hidden_roof))));
    world.spawn((Light::point(0.5), Transform::from_xyz(-2.0, 1.5, 0.0)));
    world
}

fn askew() -> Quat {
    Quat::from_rotation_y(0.3)
}

#[test]
fn light_stays_on_its_side_of_a_wall_that_the_camera_overlooks() {
    let size = [96, 64];
    let (map, high) = ((Camera::orthographic(10.0), [0.0, 20.0, 0.01]), (Camera::perspective(0.7), [2.0, 15.0, 5.0]));
    let low = (Camera::perspective(0.7), [3.0, 2.8, 12.0]);
    let cases = [(map, true), (map, false), (high, true), (high, false), (low, true)];
    for (index, ((camera, eye), has_roof)) in cases.into_iter().enumerate() {
        let mut world = house(camera, eye, has_roof);
        let mut rig = Rig::new(Tracer::Compute, Mode::Path, size);
        let reference = rig.render(&mut world, 32);
        let places = rig
            .with(|settings| (settings.mode, settings.aov) = (Mode::Reflect, sunlit::Aov::Position))
            .render(&mut world, 1);
        // The floor of the lit room, that of the dark one, and the ground within two metres of them.
        let floors = |picture: &sunlit::Picture| {
            let mut sums = [Vec2::ZERO; 3];
            for (place, light) in places.radiance().iter().zip(picture.radiance()) {
                let place = askew().inverse() * *place;
                let outside = (place.x.abs() - 5.0).max(place.z.abs() - 3.0);
                if place.y < 0.01 && (0.3..2.0).contains(&outside.abs()) && place.x.abs() > 0.3 {
                    sums[if outside > 0.0 { 2 } else { usize::from(place.x > 0.0) }] += Vec2::new(light.x, 1.0);
                }
            }
            sums.map(|sum| sum.x / sum.y)
        };
        let [lit, _, ground] = floors(&reference);
        let tracers = tracers();
        let mut rig = Rig::new(tracers[index % tracers.len()], [Mode::Reflect, Mode::Raster][index / 2 % 2], size);
        let first = rig.render(&mut world, 1);
        // A running game whose camera comes in from the side has had no time to prepare.
        let (camera, _) = world.query::<(Entity, &Camera)>().single(&world).unwrap();
        let end = *world.get::<Transform>(camera).unwrap();
        rig.settle(&mut world);
        let arrived = (0..40).rev().map(|step| {
            world
                .entity_mut(camera)
                .insert(Transform { translation: end.translation + 0.5 * step as f32 * Vec3::X, ..end });
            rig.frame(&mut world)
        });
        for picture in [first, arrived.last().unwrap()] {
            let got = floors(&picture);
            assert_near(Vec3::splat(got[0]), [lit; 3], 0.12, (index, "the lit room"));
            assert!(got[1] < 0.02 * lit, "{index}: the dark room has {}", got[1]);
            assert!(
                (got[2] - ground).abs() < 0.1 * ground.max(lit),
                "{index}: the ground has {}, not {ground}",
                got[2]
            );
        }
    }
}

#[test]
fn what_lies_in_water_or_glass_is_as_bright_as_in_path_from_either_side() {
    let pool = |eye: [f32; 3], target: [f32; 3]| {
        let mut world = stage(Camera::perspective(0.3), eye, target);
        spawn(&mut world, Geometry::plane(90.0, 90.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
        spawn(&mut world, Geometry::cuboid([100.0, 2.0, 100.0]), Material::glass(1.33), Transform::IDENTITY);
        world.spawn((Light::directional(1.0), Transform::default().looking_to(Vec3::new(0.5, -1.0, 0.0), Vec3::Z)));
        world
    };
    let mut globe = stage(Camera::perspective(0.05), [0.0, 0.0, 4.0], Vec3::ZERO);
    spawn(&mut globe, Geometry::uv_sphere(1.0, 32), Material::glass(1.5), Transform::IDENTITY);
    spawn(&mut globe, Geometry::cuboid([0.4; 3]), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let (over, under) = ([0.0, 3.0, 0.0], [0.0, 0.5, 0.0]);
    for (index, mut world) in
        [pool(over, under), pool(under, [0.0; 3]), pool(under, over), globe].into_iter().enumerate()
    {
        world.insert_resource(Environment::Constant(Vec3::ONE));
        let mut seen_in = |mode| mean(&Rig::new(Tracer::Compute, mode, [16, 16]).render(&mut world, 16));
        let wanted = seen_in(Mode::Path);
        [Mode::Reflect, Mode::Raster]
            .into_iter()
            .for_each(|mode| assert_near(seen_in(mode), wanted, 0.05, (index, mode)));
    }
}
