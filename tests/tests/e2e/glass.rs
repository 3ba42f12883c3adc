//! Light through panes, pools and nested volumes.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit_tests::*;

fn absorbing(ior: f32, color: Vec3) -> Material {
    Material::glass(ior).with(|glass| (glass.attenuation_color, glass.attenuation_distance) = (color, 1.0))
}

/// A camera at the origin that looks up into a white sky.
fn looking_up() -> World {
    let mut world = stage(Camera::orthographic(0.1), Vec3::ZERO, Vec3::Y);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    world
}

#[test]
fn the_sun_crosses_a_window_tinted_and_counted_once() {
    let window =
        Material::glass(1.5).with(|glass| (glass.volume, glass.base_color) = (false, Vec3::new(1.0, 0.5, 0.25)));
    for size in [0.0, 0.2] {
        let mut world = floor();
        spawn(&mut world, Geometry::plane(100.0, 100.0), window.clone(), Transform::from_xyz(0.0, 1.0, 0.0));
        world.spawn((Light::directional(PI).with_size(size), DOWN));
        MODES
            .into_iter()
            .for_each(|mode| assert_near(direct(&mut world, mode), [0.96, 0.48, 0.24], 0.003, (size, mode)));
    }
}

#[test]
fn solid_glass_absorbs_by_beers_law_for_the_camera_and_for_the_sun() {
    let glass = Material::glass(1.0)
        .with(|glass| (glass.attenuation_color, glass.attenuation_distance) = (Vec3::new(0.9, 0.5, 0.2), 1.0));
    let (slab, passed) = (Transform::from_xyz(0.0, 2.0, 0.0), Vec3::new(0.81, 0.25, 0.04));
    let mut seen_through = stage(Camera::orthographic(0.1), Vec3::ZERO, Vec3::Y);
    seen_through.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut seen_through, Geometry::cuboid([9.0, 2.0, 9.0]), glass.clone(), slab);
    let mut shaded = floor();
    spawn(&mut shaded, Geometry::cuboid([9.0, 2.0, 9.0]), glass, slab);
    shaded.spawn((Light::directional(PI), DOWN));
    for mode in MODES {
        assert_near(mean(&Rig::new(Tracer::Compute, mode, [4, 4]).render(&mut seen_through, 4)), passed, 0.001, mode);
        assert_near(direct(&mut shaded, mode), passed, 0.001, mode);
    }
}

#[test]
fn a_solid_pane_passes_a_lamp_less_what_its_two_faces_reflect() {
    for (light, roughness) in
        [(Light::directional(PI), 0.0), (Light::point(4.0 * PI), 0.0), (Light::directional(PI), 0.1)]
    {
        let mut world = floor();
        let glass = Material::glass(1.5).with(|glass| glass.roughness = roughness);
        spawn(&mut world, Geometry::cuboid([9.0, 0.01, 9.0]), glass, Transform::from_xyz(0.0, 1.0, 0.0));
        world.spawn((light, DOWN.with_translation(Vec3::Y * 2.0)));
        for mode in MODES {
            assert_near(direct(&mut world, mode), [0.96 * 0.96; 3], 0.01, (light, roughness, mode));
        }
    }
}

#[test]
fn a_stack_of_panes_stays_clear_in_every_mode() {
    let mut world = looking_up();
    for index in 1..=20 {
        let at = Transform::from_xyz(0.0, 0.1 * index as f32, 0.0);
        spawn(&mut world, Geometry::cuboid([9.0, 0.01, 9.0]), Material::glass(1.001), at);
    }
    for mode in [Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster] {
        assert_near(mean(&Rig::new(Tracer::Compute, mode, [4, 4]).render(&mut world, 8)), [1.0; 3], 0.01, mode);
    }
}

#[test]
fn the_inner_of_two_volumes_fills_their_overlap_and_the_camera_may_start_in_one() {
    let (drink, ice) = (Vec3::new(0.9, 0.5, 0.3), Vec3::new(0.4, 0.8, 1.0));
    // The drink spans 4 m from `bottom`, and the ice takes 1 m of that.
    for (bottom, metres_of_drink) in [(0.5, 3), (-1.0, 2)] {
        let mut world = looking_up();
        let at = |height| Transform::from_xyz(0.0, height, 0.0);
        spawn(&mut world, Geometry::cuboid([9.0, 4.0, 9.0]), absorbing(1.0, drink), at(bottom + 2.0));
        spawn(&mut world, Geometry::cuboid([1.0; 3]), absorbing(1.0, ice), at(2.0));
        for mode in MODES {
            let seen = mean(&Rig::new(Tracer::Compute, mode, [16, 16]).render(&mut world, 256));
            assert_near(seen, drink.powf(metres_of_drink as f32) * ice, 0.015, (bottom, mode));
        }
    }
}

#[test]
fn dispersion_fringes_an_edge_with_colour_and_keeps_the_light() {
    let [plain, dispersed] = [0.0, 5.0].map(|dispersion| {
        let mut world = stage(Camera::orthographic(0.4), [0.0, 0.0, 3.0], Vec3::ZERO);
        let glass = Material::glass(1.5).with(|glass| glass.dispersion = dispersion);
        let slanted = Transform::from_rotation(Quat::from_rotation_y(1.0));
        spawn(&mut world, Geometry::cuboid([9.0, 9.0, 1.0]), glass, slanted);
        // The slab shifts the view sideways by about this much.
        let edge = Transform::from_xyz(-0.47 - 5.0, 0.0, -9.0);
        spawn(&mut world, Geometry::quad(10.0, 10.0), Material::emissive([1.0; 3]), edge);
        Rig::new(Tracer::Compute, Mode::Path, [16, 16]).render(&mut world, 256)
    });
    let fringe = |picture| {
        let column = |x| (0..16).map(|y| pixel(picture, x, y)).sum::<Vec3>() / 16.0;
        (0..16).map(|x| (column(x).x - column(x).z).abs()).fold(0.0, f32::max)
    };
    assert!(fringe(&plain) == 0.0 && fringe(&dispersed) > 0.3, "{} and {}", fringe(&plain), fringe(&dispersed));
    assert_near(Vec3::splat(mean(&dispersed).y), mean(&plain), 0.1, "green");
}

#[test]
fn reflect_follows_light_down_a_glass_rod() {
    // It enters at 45°, and is reflected about 25 times.
    let mut world = stage(Camera::orthographic(0.02), [1.0, 0.0, 3.5], [0.0, 0.0, 2.5]);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut world, Geometry::cuboid([0.1, 0.1, 5.0]), Material::glass(1.5), Transform::IDENTITY);
    for tracer in tracers() {
        let picture = Rig::new(tracer, Mode::Reflect, [4, 4]).render(&mut world, 1);
        assert_near(mean(&picture), Vec3::ONE, 0.02, tracer);
    }
}

#[test]
fn the_horizon_of_a_sea_without_banks_is_dark_from_inside() {
    let mut world = stage(Camera::perspective(0.02), Vec3::ZERO, Vec3::NEG_Z);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(
        &mut world,
        Geometry::plane(100.0, 100.0),
        absorbing(1.33, Vec3::splat(0.8)),
        Transform::from_xyz(0.0, 4.0, 0.0),
    );
    for mode in [Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster] {
        assert_eq!(mean(&Rig::new(Tracer::Compute, mode, [4, 4]).render(&mut world, 2)), Vec3::ZERO, "{mode}");
    }
}
