//! Projections, depth of field, exposure and tone mapping.

use sunlit::prelude::*;
use sunlit::{Aov, Error, Exposure, ToneMap};
use sunlit_tests::*;

/// A white quad that covers x < 0 and y > 0 of the plane z = 0.
fn corner(camera: Camera) -> World {
    let mut world = stage(camera, [0.0, 0.0, 4.0], Vec3::ZERO);
    spawn(&mut world, Geometry::quad(20.0, 20.0), Material::diffuse([1.0; 3]), Transform::from_xyz(-10.0, 10.0, 0.0));
    world
}

fn albedo(mode: Mode, size: [u32; 2]) -> Rig {
    Rig::new(Tracer::Compute, mode, size).with(|settings| settings.aov = Aov::Albedo)
}

#[test]
fn the_top_row_is_first_and_a_pixel_is_the_mean_over_its_square() {
    for mode in MODES {
        let mut rig = albedo(mode, [3, 3]);
        for camera in [Camera::default(), Camera::orthographic(2.0)] {
            let picture = rig.render(&mut corner(camera), 256);
            let wanted = [1.0, 0.5, 0.0, 0.5, 0.25, 0.0, 0.0, 0.0, 0.0];
            assert!(
                picture.radiance().iter().zip(wanted).all(|(got, wanted)| (got.x - wanted).abs() < 0.015),
                "{mode}: {:?}",
                picture.radiance()
            );
        }
        for (near, far) in [(4.5, f32::INFINITY), (0.0, 3.5)] {
            let mut camera = Camera::default();
            (camera.near, camera.far) = (near, far);
            assert_eq!(mean(&rig.render(&mut corner(camera), 1)), Vec3::ZERO, "{mode} from {near} to {far}");
        }
    }
}

#[test]
fn a_lens_is_sharp_only_at_its_focus() {
    let mut rig = albedo(Mode::Path, [16, 16]);
    let mut beside_the_edge =
        |focus| pixel(&rig.render(&mut corner(Camera::default().with_depth_of_field(0.5, focus)), 256), 8, 2).x;
    assert_eq!(beside_the_edge(4.0), 0.0);
    assert!((0.3..0.5).contains(&beside_the_edge(2.0)));
}

#[test]
fn exposure_and_tone_maps_give_known_values() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [4, 4]);
    let mut shown = |radiance: f32, exposure, tone_map| {
        let mut world = stage(Camera::default(), Vec3::ZERO, Vec3::NEG_Z);
        world.insert_resource(Environment::Constant(Vec3::splat(radiance)));
        (rig.view.settings.exposure, rig.view.settings.tone_map) = (exposure, tone_map);
        rig.render(&mut world, 1).srgb()[5][1]
    };
    // sRGB 128 is 0.2159, and Neutral takes 0.04 off the middle of its range.
    assert_eq!(shown(0.2159, Exposure::Manual(0.0), ToneMap::None), 128);
    assert_eq!(shown(0.2159 / 4.0, Exposure::Manual(2.0), ToneMap::None), 128);
    assert_eq!(shown(0.2559, Exposure::Manual(0.0), ToneMap::Neutral), 128);
    assert!((125..=130).contains(&shown(0.18, Exposure::Manual(0.0), ToneMap::Agx)));
    assert!((230..255).contains(&shown(4.0, Exposure::Manual(0.0), ToneMap::Agx)));
    // Of the 7.8 stops that the darkest needs, it gets 3, and 40% of the rest.
    let metered = [1e-3, 0.03, 1.0, 1e4].map(|radiance| shown(radiance, Exposure::Auto(0.0), ToneMap::None));
    assert_eq!(metered, [48, 129, 129, 129]);
}

#[test]
fn a_bad_camera_or_size_is_an_error_and_the_renderer_goes_on() {
    let (mut rig, mut world) = (albedo(Mode::Path, [2, 2]), corner(Camera::perspective(0.0)));
    assert!(matches!(rig.renderer.draw(&mut World::new(), &mut rig.view), Err(Error::NoCamera)));
    assert!(rig.renderer.draw(&mut world, &mut rig.view).unwrap_err().to_string().contains("field of view"));
    *world.query::<&mut Camera>().single_mut(&mut world).unwrap() = Camera::default();
    for size in [[0, 4], [100_000, 4]] {
        assert!(matches!(rig.renderer.draw(&mut world, &mut View::new(size)), Err(Error::InvalidView(_))));
    }
    assert_eq!(mean(&rig.frame(&mut world)), Vec3::splat(0.25));
}
