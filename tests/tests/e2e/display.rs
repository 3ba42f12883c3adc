//! What lies between radiance and the screen.

use sunlit::prelude::*;
use sunlit::{Exposure, ExposureLimits, Picture, ToneMap};
use sunlit_tests::*;

fn shown(picture: &Picture, x: u32, y: u32) -> u8 {
    picture.srgb()[(y * picture.size()[0] + x) as usize][0]
}

#[test]
fn bloom_falls_off_around_a_lamp_and_leaves_an_even_picture_and_the_radiance_alone() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [96, 96]);
    (rig.view.settings.exposure, rig.view.settings.tone_map) = (Exposure::Manual(0.0), ToneMap::None);
    let mut both = |world: &mut World| {
        [0.0, 0.1].map(|bloom| {
            rig.view.settings.bloom = bloom;
            rig.render(world, 1)
        })
    };
    let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 4.0], Vec3::ZERO);
    let lamp = spawn(&mut world, Geometry::quad(0.25, 0.25), Material::emissive([20.0; 3]), Transform::IDENTITY);
    let [plain, bloomed] = both(&mut world);
    assert_eq!(plain.radiance(), bloomed.radiance());
    let glare = [53, 57, 63].map(|x| shown(&bloomed, x, 48));
    assert!(shown(&plain, 53, 48) == 0 && glare[0] > glare[1] && glare[1] > glare[2] && glare[2] > 0, "{glare:?}");

    world.despawn(lamp);
    world.insert_resource(Environment::Constant(Vec3::splat(0.3)));
    let [plain, bloomed] = both(&mut world);
    assert_eq!(plain.srgb(), bloomed.srgb());
}

#[test]
fn automatic_exposure_follows_the_middle_of_the_picture_more_than_its_corner() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Reflect, [32, 32]);
    let [in_middle, in_corner] = [0.0, 1.2].map(|offset| {
        let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 4.0], Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::splat(0.03)));
        let place = Transform::from_xyz(offset, offset, 0.0);
        spawn(&mut world, Geometry::quad(1.5, 1.5), Material::emissive([1.0; 3]), place);
        shown(&rig.render(&mut world, 1), 0, 31)
    });
    assert!(in_middle + 20 < in_corner, "the backdrop is {in_middle} and {in_corner}");
}

#[test]
fn automatic_exposure_eases_back_after_the_light_changes() {
    let (mut rig, mut world) =
        (Rig::new(Tracer::Compute, Mode::Realtime, [8, 8]), stage(Camera::default(), Vec3::Z, Vec3::ZERO));
    world.insert_resource(Environment::Constant(Vec3::ONE));
    let adapted = shown(&rig.frame(&mut world), 4, 4);
    world.insert_resource(Environment::Constant(Vec3::splat(8.0)));
    let levels: Vec<u8> = (0..150).map(|_| shown(&rig.frame(&mut world), 4, 4)).collect();
    assert!(levels[0] > adapted + 40 && levels[149].abs_diff(adapted) <= 1, "{adapted}, then {levels:?}");
    assert!(levels.windows(2).all(|pair| pair[1] <= pair[0] && pair[0] - pair[1] < 5), "{levels:?}");
}

#[test]
fn a_nearly_black_backdrop_does_not_burn_the_subject_out() {
    let [on_black, on_nearly_black] = [0.0, 1e-4].map(|backdrop| {
        let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 4.0], Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::splat(backdrop)));
        spawn(&mut world, Geometry::quad(1.0, 1.0), Material::emissive([1.0; 3]), Transform::IDENTITY);
        shown(&Rig::new(Tracer::Compute, Mode::Reflect, [32, 32]).render(&mut world, 1), 16, 16)
    });
    assert!(on_nearly_black.abs_diff(on_black) < 10, "{on_black} and {on_nearly_black}");
}

#[test]
fn night_looks_dark_unless_the_limits_say_otherwise() {
    let under = |luminance: f32, change: fn(&mut ExposureLimits)| {
        let mut world = stage(Camera::default(), Vec3::Z, Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::splat(luminance)));
        let rig = Rig::new(Tracer::Compute, Mode::Reflect, [8, 8]);
        shown(&rig.with(|settings| change(&mut settings.exposure_limits)).render(&mut world, 1), 4, 4)
    };
    let day = under(1.0, |_| {});
    assert!(under(1e-3, |_| {}) < day / 2);
    assert!(under(1e-3, |limits| limits.darkness = 0.0).abs_diff(day) <= 1);
    assert!(under(0.05, |limits| limits.max_stops = 0.0) < day - 30);
    assert!(under(1.0, |limits| limits.min_stops = 0.0) > day + 30);
}

#[test]
fn an_unlit_colour_is_shown_alike_at_any_exposure() {
    let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 4.0], Vec3::ZERO);
    let sign = Material::diffuse([0.5; 3]).with(|sign| sign.unlit = true);
    spawn(&mut world, Geometry::quad(2.0, 2.0), sign, Transform::IDENTITY);
    for mode in [Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster] {
        let mut rig = Rig::new(Tracer::Compute, mode, [16, 16]).with(|settings| settings.tone_map = ToneMap::None);
        for stops in [-12.0, 0.0, 6.0] {
            rig.view.settings.exposure = Exposure::Manual(stops);
            let level = shown(&rig.render(&mut world, 2), 8, 8);
            assert!(level.abs_diff(188) <= 1, "{mode} at {stops} stops: {level}");
        }
    }
}
