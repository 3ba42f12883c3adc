//! Stills through Open Image Denoise.

use sunlit::prelude::*;
use sunlit::{AlphaMode, Denoiser, Picture};
use sunlit_tests::*;

#[test]
fn a_few_samples_denoised_beat_eight_times_as_many_and_keep_the_brightness() {
    let mut world = stage(Camera::perspective(1.0), [0.0, 1.0, 1.5], [0.0, 0.3, 0.0]);
    let walls = Material::diffuse([0.7, 0.6, 0.5]).with(|walls| walls.double_sided = true);
    spawn(&mut world, Geometry::cuboid([4.0, 3.0, 4.0]), walls, Transform::from_xyz(0.0, 1.5, 0.0));
    spawn(
        &mut world,
        Geometry::cuboid([0.6; 3]),
        Material::diffuse([0.1, 0.3, 0.7]),
        Transform::from_xyz(0.0, 0.3, 0.0),
    );
    world.spawn((Light::point(4.0), Transform::from_xyz(1.2, 2.7, 1.2)));
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [40, 30]);
    let [reference, longer, _] = [512, 32, 4].map(|samples| {
        rig.view.settings.seed = samples;
        rig.render(&mut world, samples)
    });
    let denoiser = Denoiser::load().unwrap();
    let clean = rig.renderer.denoise(&mut world, &mut rig.view, &denoiser).unwrap();
    let errors = [&clean, &longer].map(|picture| difference(picture, &reference));
    assert!(errors[0] < errors[1], "{errors:?}");
    assert_near(mean(&clean), mean(&reference), 0.03, "the mean");
    let shown_errors = [&clean, &longer].map(|picture| {
        let pairs = picture.srgb().as_flattened().iter().zip(reference.srgb().as_flattened());
        pairs.map(|(&got, &wanted)| u32::from(got.abs_diff(wanted))).sum::<u32>()
    });
    assert!(shown_errors[0] < shown_errors[1], "{shown_errors:?}");
    assert!(rig.renderer.denoise(&mut world, &mut rig.view, &denoiser).is_err(), "it has no samples left");
    assert_valid();
}

#[test]
fn a_blended_pane_is_smooth_in_its_colour_and_its_alpha() {
    for is_unlit in [false, true] {
        let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
        world.insert_resource(Environment::Constant(Vec3::ONE));
        let pane = Material::diffuse([0.8, 0.4, 0.2])
            .with(|pane| (pane.alpha, pane.alpha_mode, pane.unlit) = (0.4, AlphaMode::Blend, is_unlit));
        spawn(&mut world, Geometry::quad(1.5, 1.5), pane, Transform::IDENTITY);
        let mut rig = Rig::new(Tracer::Compute, Mode::Path, [48, 48]);
        rig.view.settings.transparent = true;
        let errors = |picture: &Picture| {
            let inside = (12..36).flat_map(|row| (12..36).map(move |column| 48 * row + column));
            let errors =
                inside.map(|at| Vec2::new(picture.radiance()[at].x - 0.32, picture.alpha().unwrap()[at] - 0.4));
            errors.map(Vec2::abs).sum::<Vec2>()
        };
        let noisy = errors(&rig.render(&mut world, 7));
        let clean = rig.renderer.denoise(&mut world, &mut rig.view, &Denoiser::load().unwrap()).unwrap();
        assert!(errors(&clean).cmplt(0.25 * noisy).all(), "unlit: {is_unlit}; {} against {noisy}", errors(&clean));
        assert_eq!(clean.alpha().unwrap()[0], 0.0);
    }
    assert_valid();
}
