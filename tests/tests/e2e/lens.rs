//! Depth of field and motion blur in `realtime`, and colour grading.

use sunlit::prelude::*;
use sunlit::{ColorGrade, Exposure, Picture, ToneMap};
use sunlit_tests::*;

use crate::lines_of_sight::*;

const SIDE: u32 = 48;

/// The standard deviation of the light's place across and down, in pixels, and its sum.
fn spread(picture: &Picture) -> Vec3 {
    let lit = || {
        (0..)
            .zip(picture.radiance())
            .map(|(index, pixel)| (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32), pixel.x))
    };
    let total: f32 = lit().map(|(_, light)| light).sum();
    let centre = lit().map(|(place, light)| place * light).sum::<Vec2>() / total;
    (lit().map(|(place, light)| (place - centre).powf(2.0) * light).sum::<Vec2>() / total).map(f32::sqrt).extend(total)
}

/// A small bright square at the origin, before a black wall.
fn beacon(in_mirror: bool) -> (World, Entity) {
    let mut world = telescope(in_mirror);
    let beacon = spawn(&mut world, Geometry::quad(0.012, 0.012), Material::emissive(Vec3::ONE), Transform::IDENTITY);
    spawn(&mut world, Geometry::quad(1.0, 1.0), Material::diffuse(Vec3::ZERO), Transform::from_xyz(0.0, 0.0, -0.2));
    (world, beacon)
}

#[test]
fn depth_of_field_spreads_a_light_as_far_as_in_path_directly_and_in_a_mirror() {
    for (in_mirror, focus) in [(false, 2.0), (false, 6.0), (false, 3.0), (true, 2.2)] {
        let (mut world, _) = beacon(in_mirror);
        let mut camera = world.query::<&mut Camera>().single_mut(&mut world).unwrap();
        *camera = camera.with_depth_of_field(0.018, focus);
        let [path, realtime] = [Mode::Path, Mode::Realtime]
            .map(|mode| spread(&Rig::new(Tracer::Compute, mode, [SIDE; 2]).render(&mut world, 64)));
        assert!(
            (realtime / path - 1.0).abs().max_element() < 0.15,
            "mirror {in_mirror}, focus {focus}: {realtime} against {path}"
        );
    }
}

#[test]
fn motion_blur_draws_a_light_out_along_its_way_directly_and_in_a_mirror() {
    for in_mirror in [false, true] {
        let with_shutter = |shutter: f32| {
            let (mut world, beacon) = beacon(in_mirror);
            let mut rig =
                Rig::new(Tracer::Compute, Mode::Realtime, [SIDE; 2]).with(|settings| settings.motion_blur = shutter);
            rig.frame(&mut world);
            world.entity_mut(beacon).insert(Transform::from_xyz(0.0, 0.02, 0.0));
            spread(&rig.frame(&mut world))
        };
        let (sharp, blurred) = (with_shutter(0.0), with_shutter(1.0));
        let pixels = 0.02 / (0.03 * if in_mirror { 3.4 } else { 3.0 }) * SIDE as f32;
        let wanted = sharp.with_y(sharp.y.hypot(pixels / 12f32.sqrt()));
        assert!((blurred / wanted - 1.0).abs().max_element() < 0.15, "mirror {in_mirror}: {blurred} against {wanted}");
    }
}

#[test]
fn a_cube_file_grades_the_shown_colours_after_its_curves() {
    let (mut rig, mut world) = (Rig::new(Tracer::Compute, Mode::Path, [1, 1]), telescope(false));
    (rig.view.settings.exposure, rig.view.settings.tone_map) = (Exposure::Manual(0.0), ToneMap::None);
    world.insert_resource(Environment::Constant(Vec3::new(0.6, 0.2, 0.02)));
    let [red, green, blue, _] = rig.render(&mut world, 1).srgb()[0];
    let rotated: String = (0..27)
        .map(|index| {
            format!("{} {} {}\n", (index / 3 % 3) as f32 / 2.0, (index / 9) as f32 / 2.0, (index % 3) as f32 / 2.0)
        })
        .collect();
    let grade = Handle::new(ColorGrade::from_cube(&format!("LUT_3D_SIZE 3\n{rotated}")).unwrap());
    rig.view.color_grade = Some(grade.clone());
    assert_eq!(rig.frame(&mut world).srgb()[0], [green, blue, red, 255]);
    grade.set(ColorGrade::from_cube(&format!("LUT_1D_SIZE 2\nLUT_3D_SIZE 3\n1 0 0\n0 1 1\n{rotated}")).unwrap());
    assert_eq!(rig.frame(&mut world).srgb()[0], [green, blue, 255 - red, 255]);
}
