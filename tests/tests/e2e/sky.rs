//! The sky at dusk and at night, and its clouds.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit_tests::*;

use crate::lines_of_sight::*;

/// The sky from the origin, with this field of view.
fn look(sky: Sky, towards: impl Into<Vec3>, fov: f32, side: u32) -> sunlit::Picture {
    let mut world = stage(Camera::perspective(fov), Vec3::ZERO, towards);
    world.insert_resource(Environment::Sky(sky));
    Rig::new(Tracer::Compute, Mode::Path, [side; 2]).render(&mut world, 16)
}

#[test]
fn the_moon_lights_a_wall_by_its_phase_and_clouds_shade_it() {
    in_every_case(|rig, world, case| {
        wall(world);
        let mut lit = |sky: Sky| {
            world.insert_resource(Environment::Sky(sky));
            seen(rig, world).y
        };
        let (to_moon, aside) = (Vec3::new(0.0, 0.8, 0.6), Vec3::new(0.0, -0.6, 0.8));
        let night = |to_sun: Vec3| Sky::with_sun(to_sun).with_moon(to_moon);
        let [day, full, half] = [Sky::with_sun(to_moon), night(-to_moon), night(aside)].map(&mut lit);
        assert!(
            (full / day / (0.002 * 0.95) - 1.0).abs() < 0.05 && (half / full - 0.5).abs() < 0.03,
            "{case:?}: {day}, {full}, {half}"
        );

        let mut still = Sky::with_sun(to_moon).with_clouds(0.5);
        still.clouds.velocity = Vec2::ZERO;
        let under_clouds = [1000.0, 3000.0, 5000.0, 7000.0, 9000.0, 11_000.0].map(|altitude| {
            still.clouds.altitude = altitude;
            lit(still)
        });
        // The sun alone gives the wall about 10 × 0.8 × 0.6 / π.
        let range = under_clouds.iter().fold(0.0, |most: f32, &own| most.max(own))
            - under_clouds.iter().fold(9.0, |least: f32, &own| least.min(own));
        assert!((0.7..1.1).contains(&(range * PI / 4.8)), "{case:?}: {under_clouds:?}");
    });
}

#[test]
fn the_moon_shows_its_face_directly_and_in_a_mirror() {
    in_every_case(|rig, world, case| {
        // The whole world is tilted, so that the camera looks up.
        let tilt = Transform::from_rotation(Quat::from_rotation_x(1.0));
        world.query::<&mut Transform>().iter_mut(world).for_each(|mut place| *place = tilt * *place);
        let mut sky = Sky::with_sun(tilt * Vec3::Z).with_moon(tilt * Vec3::NEG_Z);
        sky.moon_size = 0.03;
        world.insert_resource(Environment::Sky(sky));
        // Its plains are from 0.6 to 1.4 times as bright as its mean, and the air passes about 0.83 of green.
        let relative = seen(rig, world).y / (10.0 * 0.002 * 0.95 * 0.83 / (PI * 0.03 * 0.03));
        // In `reflect`, a mirror has a highlight in place of a light's disc.
        assert!(
            (0.6..1.4).contains(&relative) || (case.mode == Mode::Reflect && case.in_mirror && relative > 0.01),
            "{case:?}: {relative}"
        );
    });
}

#[test]
fn stars_come_out_at_night_and_clouds_hide_their_share_of_the_sky() {
    let brightest = |sky: Sky| {
        let picture = look(sky, Vec3::Y, 0.3, 96);
        picture.radiance().iter().map(|pixel| pixel.y).fold(0.0, f32::max) / mean(&picture).y
    };
    let mut night = Sky::at_hour(0.0);
    assert!(brightest(night) > 5.0);
    assert!(brightest(night.with_clouds(1.0)) < 2.0);
    night.stars = 0.0;
    assert!(brightest(night) < 1.2);

    for cover in [0.25, 0.75] {
        let mut sky = Sky::with_sun([1.0, 0.3, 0.0]).with_clouds(cover);
        sky.clouds.size = 100.0;
        let picture = look(sky, Vec3::Y, 1.0, 96);
        // Red over blue is 0.16 in the clear sky, 0.82 under the thickest cloud, and about 0.7 where one hides half.
        let cloudy = picture.radiance().iter().filter(|pixel| pixel.x > 0.7 * pixel.z).count() as f32 / (96.0 * 96.0);
        assert!((cloudy - cover).abs() < 0.12, "{cloudy} for {cover}");
    }
}

#[test]
fn dusk_glows_towards_the_sun_and_has_no_yellow_band_elsewhere() {
    for height in [0.05, 0.0, -0.05] {
        let sky = Sky::with_sun([1.0, height, 0.0]);
        let at_horizon = |x: f32, z: f32| mean(&look(sky, [x, 0.04, z], 0.02, 2));
        let (sunward, aside) = (at_horizon(1.0, 0.2), at_horizon(0.0, 1.0));
        assert!(sunward.x > 1.2 * aside.x && aside.z > 0.6 * aside.x, "{height}: {sunward}, {aside}");
    }
}
