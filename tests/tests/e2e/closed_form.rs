//! Scenes whose radiance is known exactly.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{EnvironmentMap, Picture};
use sunlit_tests::*;

const DOWN: Transform = Transform::from_rotation(Quat::from_xyzw(
    -std::f32::consts::FRAC_1_SQRT_2,
    0.0,
    0.0,
    std::f32::consts::FRAC_1_SQRT_2,
));

/// A tiny patch at the origin of a white floor, seen from just above it.
fn floor() -> World {
    let mut world = stage(Camera::orthographic(0.002), [0.0, 0.1, 0.0], Vec3::ZERO);
    spawn(&mut world, Geometry::plane(100.0, 100.0), Material::diffuse([1.0; 3]), Transform::IDENTITY);
    world
}

fn direct(world: &mut World, mode: Mode) -> Vec3 {
    mean(&Rig::new(Tracer::Compute, mode, [8, 8]).with(|settings| settings.bounces = 1).render(world, 256))
}

#[test]
fn lights_have_gltfs_units_with_or_without_a_size() {
    let above = DOWN.with_translation(Vec3::Y * 2.0);
    let cases = [
        (Light::directional(1.0), 1.0),
        (Light::directional(1.0).with_size(0.3), 1.0),
        (Light::point(4.0), 1.0),
        (Light::point(4.0).with_size(0.8), 1.0),
        (Light::point(4.0).with_range(4.0), 1.0 - 0.5f32.powi(4)),
        (Light::spot(4.0, 0.1, 0.2), 1.0),
        (Light::spot(4.0, 0.1, 0.2).with_size(0.5), 1.0),
    ];
    for (light, lux) in cases {
        let mut world = floor();
        world.spawn((light, above));
        MODES.into_iter().for_each(|mode| assert_near(direct(&mut world, mode), [lux / PI; 3], 0.003, (light, mode)));
    }
}

#[test]
fn many_lamps_add_up() {
    let (mut world, mut lux) = (floor(), 0.0);
    for index in 0..200 {
        let (angle, candela) = (index as f32, 0.1 + (index % 7) as f32);
        let position = Vec3::new(angle.cos() * 0.05 * angle, 1.0 + (index % 3) as f32, angle.sin() * 0.05 * angle);
        world.spawn((Light::point(candela), Transform::from_translation(position)));
        lux += candela * position.y / position.length().powi(3);
    }
    assert_near(direct(&mut world, Mode::Path), [lux / PI; 3], 0.01, "200 lamps");
}

#[test]
fn emitters_light_by_their_form_factor_and_only_from_the_front() {
    let mut world = floor();
    let sphere = world
        .spawn((Sphere::new(0.5), Materials::new(Material::emissive([4.0; 3])), Transform::from_xyz(0.0, 2.0, 0.0)))
        .id();
    assert_near(direct(&mut world, Mode::Path), [4.0 * (0.5f32 / 2.0).powi(2); 3], 0.005, "sphere");
    world.despawn(sphere);

    // A square of side 2 at height 1, made by scaling and mirroring a smaller one.
    let overhead = Transform::from_xyz(0.0, 1.0, 0.0).with_scale(Vec3::new(4.0, -1.0, 2.0));
    let square = spawn(&mut world, Geometry::plane(0.5, 1.0), Material::emissive([1.0; 3]), overhead);
    let root = 0.5f32.sqrt();
    assert_near(direct(&mut world, Mode::Path), [4.0 / PI * root * root.atan(); 3], 0.005, "square");
    world.get_mut::<Transform>(square).unwrap().scale.y = 1.0;
    assert_eq!(direct(&mut world, Mode::Path), Vec3::ZERO);
}

#[test]
fn a_glowing_room_sums_the_geometric_series() {
    let mut world = stage(Camera::default(), Vec3::ZERO, Vec3::NEG_Z);
    let walls = Material::diffuse([0.5; 3]).with(|walls| (walls.emission, walls.double_sided) = (Vec3::ONE, true));
    spawn(&mut world, Geometry::cuboid([2.0, 3.0, 4.0]), walls, Transform::IDENTITY);
    for bounces in [0, 1, 2, 20] {
        let picture = Rig::new(Tracer::Compute, Mode::Path, [8, 8])
            .with(|settings| settings.bounces = bounces)
            .render(&mut world, 256);
        assert_near(mean(&picture), [2.0 - 0.5f32.powi(bounces as i32); 3], 0.005, bounces);
    }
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
fn solid_glass_absorbs_by_beers_law_and_blocks_shadow_rays_only_in_path() {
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
        assert_near(direct(&mut shaded, mode), if mode == Mode::Path { Vec3::ZERO } else { passed }, 0.001, mode);
    }
}

#[test]
fn a_sun_brighter_than_a_half_float_lights_by_its_solid_angle() {
    let (width, height, row) = (256, 128, 32);
    let texels = (0..width * height).map(|index| Vec3::splat(if index == row * width + 7 { 1e6 } else { 0.0 }));
    let mut world = floor();
    world.insert_resource(Environment::map(EnvironmentMap::new(width, height, texels.collect()).unwrap()));
    let angle = PI * (row as f32 + 0.5) / height as f32;
    let solid_angle = angle.sin() * (PI / height as f32) * (2.0 * PI / width as f32);
    for (mode, share) in [(Mode::Path, 0.005), (Mode::Raster, 0.05)] {
        assert_near(direct(&mut world, mode), [1e6 * solid_angle * angle.cos() / PI; 3], share, mode);
    }
}

#[test]
fn a_map_has_x_at_its_centre_and_turns_about_y() {
    let by_column = (0..8).flat_map(|_| (0..16).map(|column| Vec3::splat(column as f32)));
    let map = Handle::new(EnvironmentMap::new(16, 8, by_column.collect()).unwrap());
    let towards = |direction: Vec3, rotation: f32| -> Picture {
        let mut world = stage(Camera::perspective(0.01), Vec3::ZERO, direction);
        world.insert_resource(Environment::Map { map: map.clone(), intensity: 2.0, rotation });
        Rig::new(Tracer::Compute, Mode::Path, [2, 2]).render(&mut world, 4)
    };
    assert_near(mean(&towards(Vec3::X, 0.0)), [15.0; 3], 0.001, "+X");
    assert_near(mean(&towards(Vec3::Z, 0.0)), [23.0; 3], 0.001, "+Z");
    assert_near(mean(&towards(Quat::from_rotation_y(1.0) * Vec3::X, 1.0)), [15.0; 3], 0.001, "turned");
}
