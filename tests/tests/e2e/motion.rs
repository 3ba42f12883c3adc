//! Motion vectors, against the motion that was made.

use sunlit::prelude::*;
use sunlit::{DebugView, MorphTarget, MorphWeights};
use sunlit_tests::*;

/// The picture is 4 m wide at the wall, so a metre is 8 pixels.
#[test]
fn the_camera_an_instance_and_a_pose_each_move_the_picture_by_their_own_step() {
    for tracer in tracers() {
        let mut rig =
            Rig::new(tracer, Mode::Realtime, [32, 32]).with(|settings| settings.debug_view = Some(DebugView::Motion));
        let mut world = stage(Camera::perspective(2.0 * 0.5f32.atan()), [0.0, 0.0, 4.0], Vec3::ZERO);
        let camera = world.query::<(Entity, &Camera)>().single(&world).unwrap().0;
        let sliding = Geometry::quad(20.0, 20.0).unwrap().with_morph_target(MorphTarget::new(vec![Vec3::NEG_Y; 4]));
        let wall = spawn(&mut world, sliding, Material::diffuse([0.5; 3]), Transform::IDENTITY);
        world.entity_mut(wall).insert(MorphWeights(vec![0.0]));
        let mut expect = |world: &mut World, wanted: [f32; 2], what: &str| {
            let got = pixel(&rig.frame(world), 9, 20).truncate();
            assert!(got.abs_diff_eq(wanted.into(), 0.02), "{what} on {tracer}: {got}");
        };
        expect(&mut world, [0.0, 0.0], "the first frame");
        world.get_mut::<Transform>(camera).unwrap().translation.x += 0.25;
        expect(&mut world, [-2.0, 0.0], "the camera");
        world.get_mut::<Transform>(wall).unwrap().translation += Vec3::new(0.5, 0.125, 0.0);
        expect(&mut world, [4.0, -1.0], "the instance");
        world.entity_mut(wall).insert(MorphWeights(vec![0.375]));
        expect(&mut world, [0.0, 3.0], "the pose");
        world.get_mut::<Transform>(wall).unwrap().translation.x += 0.125;
        expect(&mut world, [1.0, 0.0], "the instance, with its pose at rest");
        expect(&mut world, [0.0, 0.0], "rest");
    }
}

#[test]
fn history_is_kept_where_a_surface_was_seen_and_dropped_where_it_was_hidden() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [32, 32]);
    rig.view.settings.debug_view = Some(DebugView::HistoryLength);
    let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 40.0], Vec3::ZERO);
    world.spawn(Light::directional(1.0));
    spawn(&mut world, Geometry::quad(20.0, 20.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let screen =
        spawn(&mut world, Geometry::quad(1.0, 1.0), Material::diffuse([0.5; 3]), Transform::from_xyz(0.0, 0.0, 2.0));
    rig.render(&mut world, 10);
    world.get_mut::<Transform>(screen).unwrap().translation.x = 1.25;
    let picture = rig.frame(&mut world);
    let [uncovered, moved, beside] = [(16, 16), (26, 16), (4, 4)].map(|(x, y)| pixel(&picture, x, y).x);
    assert!(uncovered == 1.0 && moved > 10.5 && beside > 10.5, "{uncovered}, {moved} and {beside} frames");
}

#[test]
fn a_billboard_does_not_move_by_turning_to_another_view() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Realtime, [32, 32])
        .with(|settings| settings.debug_view = Some(DebugView::Motion));
    let mut world = stage(Camera::orthographic(4.0), [0.0, 0.0, 4.0], Vec3::ZERO);
    let mut other = View::new([4, 4]);
    let beside = Transform::from_xyz(4.0, 0.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y);
    other.settings.camera = Some(world.spawn((Camera::default(), beside)).id());
    let card = spawn(&mut world, Geometry::quad(4.0, 4.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    world.entity_mut(card).insert(sunlit::Billboard::FACING);
    rig.frame(&mut world);
    rig.renderer.draw(&mut world, &mut other).unwrap();
    world.get_mut::<Transform>(card).unwrap().translation.x += 0.125;
    let got = pixel(&rig.frame(&mut world), 9, 20).truncate();
    assert!(got.abs_diff_eq(Vec2::X, 0.02), "{got}");
    world.get_mut::<Transform>(card).unwrap().scale *= 2.0;
    let got = pixel(&rig.frame(&mut world), 9, 20).truncate();
    assert!(got.abs_diff_eq(Vec2::new(-3.75, 2.25), 0.3), "as it grows: {got}");
}
