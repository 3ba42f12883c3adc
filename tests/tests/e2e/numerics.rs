//! Extreme scales, degenerate geometry and rounding.

use sunlit::glam::Affine3A;
use sunlit::prelude::*;
use sunlit::{Aov, Picture};
use sunlit_tests::*;

fn clay(albedo: f32) -> Material {
    Material::diffuse([albedo; 3]).with(|clay| clay.double_sided = true)
}

fn still_life(tracer: Tracer, mode: Mode, scale: f32, offset: Vec3) -> Picture {
    let mut world = stage(Camera::perspective(0.7), offset + scale * Vec3::new(1.0, 2.0, 4.0), offset);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    world.spawn((Light::directional(2.0), Transform::default().looking_to(Vec3::new(-1.0, -1.0, -0.3), Vec3::Y)));
    let place = |transform: Transform| Transform::from_translation(offset).with_scale(Vec3::splat(scale)) * transform;
    spawn(
        &mut world,
        Geometry::plane(30.0, 30.0),
        clay(0.6),
        place(Transform::from_rotation(Quat::from_rotation_z(0.1))),
    );
    spawn(&mut world, Geometry::torus(0.8, 0.3, 12), clay(0.8), place(Transform::from_xyz(0.0, 0.5, 0.0)));
    Rig::new(tracer, mode, [24, 16]).render(&mut world, 32)
}

#[test]
fn scale_and_distance_from_the_origin_do_not_change_the_picture() {
    for (tracer, mode) in
        tracers().into_iter().map(|tracer| (tracer, Mode::Path)).chain([(Tracer::Compute, Mode::Raster)])
    {
        let reference = still_life(tracer, mode, 1.0, Vec3::ZERO);
        for (scale, offset, most) in [(1e-3, 0.0, 0.002), (1e3, 0.0, 0.002), (1.0, 1e4, 0.02)] {
            let error = difference(&still_life(tracer, mode, scale, Vec3::splat(offset) / 3f32.sqrt()), &reference);
            assert!(error < most, "{mode} on {tracer} at scale {scale}, {offset} away: {error}");
        }
    }
}

#[test]
fn a_closed_room_under_a_bright_sky_is_exactly_black() {
    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Path, [64, 64]).with(|settings| settings.bounces = 0);
        // The narrow view aims its rays at the pole, where 200 triangles meet.
        for (fov, target) in [(2.8, Vec3::X), (1e-5, Vec3::Y)] {
            let turn = Quat::from_rotation_z(0.3);
            let mut world = stage(Camera::perspective(fov), Vec3::ZERO, turn * target);
            world.insert_resource(Environment::Constant(Vec3::splat(1e6)));
            spawn(&mut world, Geometry::uv_sphere(3.0, 200), clay(0.0), Transform::from_rotation(turn));
            assert_eq!(mean(&rig.render(&mut world, 16)), Vec3::ZERO, "{tracer}");
        }
    }
}

#[test]
fn long_thin_and_huge_triangles_do_not_shadow_themselves() {
    let tilt = Quat::from_euler(sunlit::glam::EulerRot::XYZ, 0.3, 0.7, 0.2);
    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Reflect, [16, 16]);
        for (width, depth) in [(1e4, 1e4), (10.0, 0.1)] {
            let mut world = stage(Camera::orthographic(0.05), tilt * Vec3::new(0.01, 1.0, 0.0), Vec3::ZERO);
            spawn(
                &mut world,
                Geometry::plane(width, depth).unwrap().transformed(Affine3A::from_quat(tilt)),
                clay(1.0),
                Transform::IDENTITY,
            );
            world.spawn((
                Light::directional(std::f32::consts::PI),
                Transform::default().looking_to(tilt * Vec3::new(0.8, -0.6, 0.0), Vec3::Y),
            ));
            assert_near(mean(&rig.render(&mut world, 4)), [0.6; 3], 0.001, (tracer, width));
        }
    }
}

#[test]
fn tiny_coincident_and_exponentially_spaced_triangles_are_hit() {
    let triangle = |corner: Vec3, size: f32| [corner, corner + size * Vec3::X, corner + size * Vec3::Y];
    let meshes: [(f32, Vec<[Vec3; 3]>); 3] = [
        (2e-4, vec![triangle(Vec3::ZERO, 2e-4)]),
        (1.0, vec![triangle(Vec3::ZERO, 1.0); 5000]),
        (1.0, (0..38).map(|power| triangle(Vec3::X * (2f32.powi(power) - 1.0), 2f32.powi(power))).collect()),
    ];
    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Albedo);
        for (size, triangles) in &meshes {
            let inside = Vec3::new(0.25, 0.25, 0.0) * size;
            let mut world = stage(Camera::perspective(0.1 * size), inside + Vec3::Z, inside);
            let indices = (0..triangles.len() as u32).map(|index| [3 * index, 3 * index + 1, 3 * index + 2]).collect();
            spawn(&mut world, Geometry::new(triangles.concat(), indices), clay(1.0), Transform::IDENTITY);
            assert_eq!(mean(&rig.render(&mut world, 2)), Vec3::ONE, "{tracer}, {} triangles", triangles.len());
        }
    }
}

#[test]
fn degenerate_things_give_no_nan_and_leave_the_rest_alone() {
    let mut world = stage(Camera::default(), [0.0, 1e-4, 3.0], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut world, Geometry::plane(100.0, 100.0), Material::metal([1.0; 3], 0.0), Transform::IDENTITY);
    spawn(&mut world, Geometry::quad(0.0, 1.0), Material::emissive([9.0; 3]), Transform::from_xyz(0.0, 1.0, 0.0));
    spawn(&mut world, Geometry::new(vec![], vec![]), clay(0.0), Transform::IDENTITY);
    for scale in [Vec3::ZERO, Vec3::new(1.0, 1.0, 0.0), Vec3::NAN, Vec3::INFINITY] {
        spawn(&mut world, Geometry::cuboid([1.0; 3]), Material::emissive([9.0; 3]), Transform::from_scale(scale));
    }
    world.spawn((Light::point(f32::NAN), Transform::IDENTITY));
    for tracer in tracers() {
        assert_near(mean(&Rig::new(tracer, Mode::Path, [16, 16]).render(&mut world, 16)), Vec3::ONE, 0.001, tracer);
    }
}

#[test]
fn a_coarse_mirror_ball_and_a_steep_normal_map_have_no_black_rim() {
    let steep = Texture::from_fn(1, 1, |_, _| [250, 128, 150, 255]).unwrap();
    let mirror = Material::metal([1.0; 3], 0.0);
    for material in [mirror.clone(), mirror.with_texture(TextureSlot::Normal, steep)] {
        let mut world = stage(Camera::default(), [0.0, 0.0, 3.0], Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::ONE));
        spawn(&mut world, Geometry::uv_sphere(1.0, 8), material, Transform::IDENTITY);
        let picture = Rig::new(Tracer::Compute, Mode::Path, [48, 48]).render(&mut world, 4);
        picture.radiance().iter().for_each(|&pixel| assert_near(pixel, Vec3::ONE, 0.001, "mirror ball"));
    }
}

#[test]
fn every_pixel_of_an_odd_size_is_drawn_and_ten_thousand_samples_do_not_drift() {
    let mut world = stage(Camera::default(), Vec3::ZERO, Vec3::NEG_Z);
    world.insert_resource(Environment::Constant(Vec3::new(0.1, 1e5, 0.7)));
    for (size, samples) in [([1, 1], 10_000), ([13, 7], 1), ([1031, 601], 1)] {
        let picture = Rig::new(Tracer::Compute, Mode::Path, size).render(&mut world, samples);
        assert!(picture.radiance().iter().all(|&pixel| pixel == Vec3::new(0.1, 1e5, 0.7)), "{size:?}");
    }
}

#[test]
fn a_sphere_stays_round_under_a_microscope() {
    // The view is a ten-thousandth of the radius wide, and the outline runs down its middle.
    let mut world = stage(Camera::orthographic(1e-4), [1.0, 0.0, 3.0], Vec3::X);
    world.spawn((Sphere::new(1.0), Materials::new(clay(1.0))));
    for tracer in tracers() {
        let picture =
            Rig::new(tracer, Mode::Reflect, [8, 8]).with(|settings| settings.aov = Aov::Albedo).render(&mut world, 1);
        assert_eq!(
            (0..8).map(|x| pixel(&picture, x, 4).x).collect::<Vec<_>>(),
            [1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0],
            "{tracer}"
        );
    }
}
