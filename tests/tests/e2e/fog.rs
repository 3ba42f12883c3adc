//! Lit fog.

use std::f32::consts::{LN_2, PI, SQRT_2};

use sunlit::prelude::*;
use sunlit::{EmitterShape, FogNoise, FogVolume, ParticleEmitter};
use sunlit_tests::*;

use crate::lines_of_sight::*;

#[test]
fn fog_scatters_the_sun_by_its_phase_function_and_is_dark_in_a_shadow() {
    in_every_case(|rig, world, case| {
        // It is so dark that it scatters hardly any light twice.
        world.spawn(FogVolume::cuboid(0.4).with_color([0.02, 0.01, 0.0]).with_anisotropy(0.5));
        world.spawn((Light::directional(1000.0), DOWN));
        let phase = 0.75 / (4.0 * PI * 1.25f32.powf(1.5));
        let wanted = Vec3::new(20.0, 10.0, 0.0) * phase * (1.0 - (-0.8f32).exp()) * (-0.4f32).exp();
        assert_near(seen(rig, world), wanted, 0.06, case);
        spawn(world, Geometry::plane(3.0, 3.0), Material::diffuse(Vec3::ZERO), Transform::from_xyz(0.0, 1.5, 0.0));
        assert!(seen(rig, world).x < 0.01 * wanted.x, "{case:?}");
    });
}

#[test]
fn volumes_hide_what_is_behind_them_add_up_and_cast_shadows() {
    in_every_case(|rig, world, case| {
        wall(world);
        world.spawn(aimed(Light::directional(PI * SQRT_2), [0.0, 2.0, 2.0]));
        let ball = |density: f32, place: [f32; 3]| {
            (
                FogVolume::sphere(density).with_color(Vec3::ZERO),
                Transform::from_translation(place.into()).with_scale(Vec3::splat(0.5)),
            )
        };
        let in_sight = [0.2, 0.3].map(|density| world.spawn(ball(density, [0.0, 0.0, 1.5])).id());
        assert_near(seen(rig, world), Vec3::splat((-0.5f32).exp()), 0.04, case);
        in_sight.into_iter().for_each(|entity| _ = world.despawn(entity));
        world.spawn(ball(LN_2, [0.0, 2.0, 2.0]));
        assert_near(seen(rig, world), [0.5; 3], 0.04, case);
    });
}

#[test]
fn white_fog_under_an_even_sky_cannot_be_seen() {
    in_every_case(|rig, world, case| {
        world.insert_resource(Environment::Constant(Vec3::ONE));
        let noisy =
            FogVolume::cuboid(2.0).with_color(Vec3::ONE).with_edge_fade(0.3).with_noise(FogNoise::new(1.0, 0.3));
        world.spawn(noisy.with_anisotropy(-0.4));
        assert_near(seen(rig, world), Vec3::ONE, 0.06, case);
    });
}

#[test]
fn height_fog_halves_with_height_and_noise_takes_half_its_strength_and_drifts() {
    for mode in [Mode::Path, Mode::Reflect] {
        let (mut rig, mut world) = (Rig::new(Tracer::Compute, mode, [8, 8]), telescope(false));
        spawn(&mut world, Geometry::quad(1.0, 1.0), Material::emissive(Vec3::ONE), Transform::IDENTITY);
        let even = FogVolume::height(0.4, 2.0).with_color(Vec3::ZERO);
        let fog = world.spawn_empty().id();
        let mut passed = |volume: FogVolume, height: f32, time: f32| {
            world.entity_mut(fog).insert((volume, Transform::from_xyz(0.0, height, 0.0)));
            rig.view.settings.time = time;
            mean(&rig.render(&mut world, 256))
        };
        assert_near(passed(even, 5.0, 0.0), Vec3::splat((-1.2f32).exp()), 0.04, mode);
        assert_near(passed(even, -2.0, 0.0), Vec3::splat((-0.6f32).exp()), 0.04, mode);
        assert_near(
            passed(even.with_noise(FogNoise::new(1.0, 0.005)), 5.0, 0.0),
            Vec3::splat((-0.6f32).exp()),
            0.04,
            mode,
        );
        let patches = even.with_noise(FogNoise::new(1.0, 4.0).with_velocity(Vec3::X));
        let over_time = [0.0, 3.0, 6.0, 9.0].map(|time| passed(patches, 5.0, time).x);
        assert!(over_time.iter().any(|later| (later - over_time[0]).abs() > 0.1), "{mode}: {over_time:?}");
    }
}

#[test]
fn a_vanishing_fog_between_a_wall_and_a_large_lamp_takes_no_light() {
    let lit = |density: f32| {
        let mut world = telescope(false);
        wall(&mut world);
        let lamp = Transform::from_xyz(0.0, 0.8, 0.6).with_rotation(Quat::from_rotation_x(PI));
        spawn(&mut world, Geometry::plane(1.0, 1.0), Material::emissive(Vec3::ONE), lamp);
        world.spawn((FogVolume::cuboid(density), Transform::from_scale(Vec3::splat(0.5))));
        mean(&Rig::new(Tracer::Compute, Mode::Path, [8, 8]).render(&mut world, 256))
    };
    assert_near(lit(1e-6), lit(0.0), 0.005, "");
}

#[test]
fn patchy_fog_and_smoke_take_as_much_bounce_light_in_realtime_as_in_path() {
    let fog = FogVolume::cuboid(1.2).with_color(Vec3::ZERO).with_noise(FogNoise::new(1.0, 0.3));
    let smoke = ParticleEmitter::default().with(|smoke| {
        (smoke.rate, smoke.bursts, smoke.speed, smoke.lifetime) = (0.0, vec![(0.0, 256)], [0.0; 2], [10.0; 2]);
        (smoke.size, smoke.color, smoke.shape) = (0.5.into(), (0.3 * Vec4::W).into(), EmitterShape::Sphere(1.0));
    });
    let spawners: [&dyn Fn(&mut World) -> Entity; 2] =
        [&|world| world.spawn(fog).id(), &|world| world.spawn(smoke.clone()).id()];
    for (case, spawn_air) in spawners.into_iter().enumerate() {
        // The lamp lights only a ceiling, from above the air.
        let mut world = floor();
        spawn(
            &mut world,
            Geometry::cuboid([3.0, 0.1, 3.0]),
            Material::diffuse([0.8; 3]),
            Transform::from_xyz(0.0, 4.0, 0.0),
        );
        world.spawn((Light::spot(100.0, 0.9, 1.0), Transform::from_xyz(0.0, 3.0, 0.0).looking_to(Vec3::Y, Vec3::Z)));
        let light =
            |world: &mut World, mode: Mode| mean(&Rig::new(Tracer::Compute, mode, [32, 32]).render(world, 64)).x;
        let clear = light(&mut world, Mode::Path);
        let air = spawn_air(&mut world);
        world.entity_mut(air).insert(Transform::from_xyz(0.0, 1.6, 0.0));
        let [path, realtime] = [Mode::Path, Mode::Realtime].map(|mode| light(&mut world, mode) / clear);
        assert!(path < 0.7 && (realtime - path).abs() < 0.06, "{case}: {realtime} against {path}");
    }
}

#[test]
fn height_fog_is_as_bright_from_far_above_as_in_path() {
    let views = [(Camera::default(), [0.0, 150.0, 300.0]), (Camera::orthographic(20.0), [500.0; 3])];
    for (camera, eye) in views {
        let mut world = stage(camera, eye, Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::ONE));
        spawn(&mut world, Geometry::plane(2000.0, 2000.0), Material::diffuse(Vec3::ZERO), Transform::IDENTITY);
        world.spawn(FogVolume::height(0.1, 4.0));
        let [got, wanted] = [(Mode::Realtime, 24), (Mode::Path, 8)].map(|(mode, samples)| {
            let picture = Rig::new(Tracer::Compute, mode, [96, 72]).render(&mut world, samples);
            Vec::from_iter(picture.radiance().chunks(96 * 12).map(|band| band.iter().sum::<Vec3>() / band.len() as f32))
        });
        for (band, (got, wanted)) in got.into_iter().zip(wanted).enumerate() {
            assert_near(got, wanted, 0.15, (eye, band));
        }
    }
}

#[test]
fn fog_has_about_a_hundredth_of_a_lamps_light_two_seconds_after_it() {
    let mut world = stage(Camera::default(), 5.0 * Vec3::Z, Vec3::ZERO);
    world.insert_resource(Environment::BLACK);
    world.spawn(FogVolume::height(0.05, 4.0));
    let lamp = world.spawn((Light::spot(60.0, 0.3, 0.4), Transform::from_xyz(0.2, -0.2, 5.0))).id();
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [16, 12]);
    let lit = mean(&rig.render(&mut world, 12)).x;
    world.despawn(lamp);
    let later = (0..120).map(|_| mean(&rig.frame(&mut world)).x).last().unwrap();
    assert!(later < 0.015 * lit, "{later} of {lit}");
}

#[test]
fn the_suns_image_in_a_mirror_lights_fog_evenly() {
    let mut world = stage(Camera::orthographic(2.0), [0.0, 2.0, 3.0], [0.0, 2.0, 0.0]);
    world.insert_resource(Environment::BLACK);
    spawn(&mut world, Geometry::plane(99.0, 99.0), Material::metal([1.0; 3], 0.0), Transform::IDENTITY);
    world.spawn((
        FogVolume::cuboid(0.01).with_color([1.0; 3]),
        Transform::from_xyz(0.0, 2.0, 0.0).with_scale(Vec3::splat(1.5)),
    ));
    world.spawn((Light::directional(100.0).with_size(0.01), DOWN));
    let picture = Rig::new(Tracer::Compute, Mode::Realtime, [48, 48]).render(&mut world, 32);
    // As much comes from below as from above.
    let wanted = 2.0 * 100.0 * 0.03 / (4.0 * PI);
    assert_near(mean(&picture), [wanted; 3], 0.15, "the mean");
    let brightest = picture.radiance().iter().map(|pixel| pixel.x).fold(0.0, f32::max);
    assert!(brightest < 1.5 * wanted, "{brightest} against {wanted}");
}
