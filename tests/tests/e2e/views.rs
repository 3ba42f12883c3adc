//! The scene is updated once a frame, whatever the number of views.

use sunlit::prelude::*;
use sunlit::{Aov, DebugView};
use sunlit_tests::*;

fn passes(view: &mut View) -> Vec<&'static str> {
    view.wait().unwrap();
    view.pass_times().iter().map(|pass| pass.name).collect()
}

/// Two views of positions, from along Z and from along X.
fn two_views() -> (World, [View; 2]) {
    let mut world = World::new();
    let views = [Vec3::Z, Vec3::X].map(|axis| {
        let eye = Transform::from_translation(5.0 * axis).looking_at(Vec3::ZERO, Vec3::Y);
        let mut view = View::new([2, 2]);
        view.settings.camera = Some(world.spawn((Camera::orthographic(0.1), eye)).id());
        view.settings.aov = Aov::Normal;
        view
    });
    (world, views)
}

#[test]
fn a_second_view_uploads_and_builds_nothing() {
    for tracer in tracers() {
        let ((mut world, mut views), mut renderer) = (two_views(), Rig::new(tracer, Mode::Path, [1, 1]).renderer);
        let crate_ = spawn(&mut world, Geometry::cuboid([1.0; 3]), Material::default(), Transform::IDENTITY);
        for _ in 0..2 {
            world.get_mut::<Transform>(crate_).unwrap().translation.y += 0.1;
            renderer.draw_views(&mut world, &mut views).unwrap();
            assert!(passes(&mut views[0]).contains(&"top level"), "{tracer}");
            assert_eq!(passes(&mut views[1]), ["path", "tone map"], "{tracer}");
            for (view, axis) in views.iter_mut().zip([Vec3::Z, Vec3::X]) {
                assert_near(mean(&renderer.read(view).unwrap()), axis, 1e-3, tracer);
            }
        }
        assert_valid();
    }
}

#[test]
fn a_billboard_faces_each_view_and_restarts_neither() {
    let ((mut world, mut views), mut renderer) = (two_views(), Rig::new(Tracer::Compute, Mode::Path, [1, 1]).renderer);
    let card = spawn(&mut world, Geometry::quad(1.0, 1.0), Material::default(), Transform::IDENTITY);
    world.entity_mut(card).insert(Billboard::default());
    for frame in 1..=3 {
        renderer.draw_views(&mut world, &mut views).unwrap();
        for (view, axis) in views.iter_mut().zip([Vec3::Z, Vec3::X]) {
            assert_near(mean(&renderer.read(view).unwrap()), axis, 1e-3, frame);
            assert_eq!(view.samples(), frame);
        }
    }
    assert_valid();
}

#[test]
fn a_moving_spark_keeps_the_history_that_a_moving_sun_shortens() {
    let mut world = stage(Camera::orthographic(1.0), 3.0 * Vec3::Y, Vec3::ZERO);
    spawn(&mut world, Geometry::plane(9.0, 9.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let sun = world.spawn((Light::directional(3.0), Transform::IDENTITY.looking_to(Vec3::NEG_Y, Vec3::Z))).id();
    let spark = world.spawn((Sphere::new(0.01), Transform::from_xyz(4.0, 1.0, 0.0))).id();
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [16, 16])
        .with(|settings| settings.debug_view = Some(DebugView::HistoryLength));
    rig.render(&mut world, 60);

    world.get_mut::<Transform>(spark).unwrap().translation.y += 0.1;
    let after_spark = mean(&rig.frame(&mut world)).x;
    world.get_mut::<Transform>(sun).unwrap().rotate_x(0.001);
    let after_sun = mean(&rig.frame(&mut world)).x;
    assert!(after_spark > 60.0 && after_sun < 22.0, "{after_spark} and {after_sun} frames");
}
