//! Stills through Open Image Denoise.

use sunlit::Denoiser;
use sunlit::prelude::*;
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
