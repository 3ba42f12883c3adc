//! Scenes whose radiance is known exactly.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{EnvironmentMap, Picture};
use sunlit_tests::*;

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
fn lamps_that_cannot_reach_a_surface_take_none_of_its_samples() {
    let mut world = floor();
    world.spawn((Light::point(PI), Transform::from_xyz(0.0, 1.0, 0.0)));
    let beside = Transform::from_xyz(0.5, 1.0, 0.0);
    world.spawn((Light::spot(1e4, 0.2, 0.3), beside.looking_to(Vec3::X, Vec3::Y)));
    world.spawn((Light::point(1e4).with_range(0.5), beside));
    world.spawn((Light::point(1e4), Transform::from_xyz(0.0, -1.0, 0.0)));
    let picture = Rig::new(Tracer::Compute, Mode::Path, [8, 8]).render(&mut world, 16);
    assert!(picture.radiance().iter().all(|pixel| pixel.x > 0.2), "some pixels are dark");
    assert_near(mean(&picture), [1.0; 3], 0.05, "the one lamp that reaches");
}

#[test]
fn hundreds_of_emitters_add_up_in_every_mode() {
    let (mut world, mut lux) = (floor(), 0.0);
    let (mesh, glow) = (Handle::from(Geometry::plane(0.05, 0.05).unwrap()), Handle::new(Material::emissive([50.0; 3])));
    for index in 0..144 {
        let position = Vec3::new((index % 12) as f32 * 0.3 - 1.6, 2.0, (index / 12) as f32 * 0.3 - 1.6);
        let facing_down = Transform::from_translation(position).with_rotation(Quat::from_rotation_x(PI));
        world.spawn((MeshInstance(mesh.clone()), Materials::new(glow.clone()), facing_down));
        lux += 50.0 * 0.05f32.powi(2) * position.y.powi(2) / position.length().powi(4);
    }
    MODES.into_iter().for_each(|mode| assert_near(direct(&mut world, mode), [lux / PI; 3], 0.01, mode));
}

#[test]
fn one_bright_texel_of_an_atlas_is_found_by_nearly_every_sample() {
    let atlas = Texture::from_fn(64, 64, |x, y| if (x, y) == (32, 32) { [255; 4] } else { [0, 0, 0, 255] }).unwrap();
    let lamp = Material::emissive([1000.0; 3]).with_texture(TextureSlot::Emission, atlas);
    let mut world = floor();
    let facing_down = Transform::from_xyz(0.0, 2.0, 0.0).with_rotation(Quat::from_rotation_x(PI));
    spawn(&mut world, Geometry::plane(2.0, 2.0), lamp, facing_down);
    let picture = Rig::new(Tracer::Compute, Mode::Path, [8, 8]).render(&mut world, 32);
    let wanted = 1000.0 * (2.0f32 / 64.0).powi(2) / (4.0 * PI);
    assert!(picture.radiance().iter().all(|pixel| pixel.x > 0.3 * wanted), "some pixels are dark");
    assert_near(mean(&picture), [wanted; 3], 0.05, "the texel's light");
}

#[test]
fn a_bright_room_keeps_all_its_light_by_default() {
    let mut world = stage(Camera::default(), Vec3::ZERO, Vec3::NEG_Z);
    let walls = Material::diffuse([0.9; 3]).with(|walls| (walls.emission, walls.double_sided) = (Vec3::ONE, true));
    spawn(&mut world, Geometry::cuboid([2.0, 3.0, 4.0]), walls, Transform::IDENTITY);
    assert_near(mean(&Rig::new(Tracer::Compute, Mode::Path, [8, 8]).render(&mut world, 256)), [10.0; 3], 0.03, "room");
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
