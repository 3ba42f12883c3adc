//! A renderer follows its world, and always draws what a new one would.

use sunlit::Aov;
use sunlit::prelude::*;
use sunlit_tests::*;

fn lit_stage() -> World {
    let mut world = stage(Camera::perspective(0.9), [0.0, 1.0, 7.0], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::splat(0.2)));
    world
}

#[test]
fn an_empty_world_fills_empties_and_fills_again() {
    for tracer in tracers() {
        let (mut world, mut rig) =
            (lit_stage(), Rig::new(tracer, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Albedo));
        for color in [Vec3::X, Vec3::Y] {
            assert_eq!(mean(&rig.frame(&mut world)), Vec3::ZERO, "{tracer}");
            let wall = spawn(&mut world, Geometry::quad(50.0, 50.0), Material::diffuse(color), Transform::IDENTITY);
            assert_eq!(mean(&rig.frame(&mut world)), color, "{tracer}");
            world.despawn(wall);
        }
    }
}

#[test]
fn a_child_follows_its_parent_and_an_orphan_does_not() {
    let (mut world, mut rig) =
        (lit_stage(), Rig::new(Tracer::Compute, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Position));
    let parent = world.spawn(Transform::from_xyz(0.0, 0.0, -1.0)).id();
    let wall = spawn(&mut world, Geometry::quad(50.0, 50.0), Material::default(), Transform::from_xyz(0.0, 0.0, -2.0));
    let mut depth_after = |change: &dyn Fn(&mut World)| {
        change(&mut world);
        (0..2).for_each(|_| world.clear_trackers());
        mean(&rig.frame(&mut world)).z
    };
    assert_eq!(depth_after(&|world| _ = world.entity_mut(wall).insert(ChildOf(parent))), -3.0);
    assert_eq!(depth_after(&|world| world.get_mut::<Transform>(parent).unwrap().translation.z = -4.0), -6.0);
    assert_eq!(depth_after(&|world| _ = world.entity_mut(parent).insert(Visibility::Hidden)), 0.0);
    assert_eq!(depth_after(&|world| _ = world.entity_mut(wall).remove::<ChildOf>()), -2.0);
}

#[test]
fn a_game_can_set_global_transforms_itself() {
    let (mut world, mut rig) =
        (lit_stage(), Rig::new(Tracer::Compute, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Position));
    let wall = spawn(&mut world, Geometry::quad(50.0, 50.0), Material::default(), Transform::from_xyz(0.0, 0.0, -2.0));
    assert_eq!(mean(&rig.frame(&mut world)).z, -2.0);
    rig.renderer.set_propagates_transforms(false);
    let own = sunlit::GlobalTransform::from_xyz(0.0, 0.0, -4.0);
    world.entity_mut(wall).insert((Transform::from_xyz(0.0, 0.0, -3.0), own));
    assert_eq!(mean(&rig.frame(&mut world)).z, -4.0);
}

#[test]
fn any_change_restarts_accumulation_and_nothing_else_does() {
    let (mut world, mut rig) = (lit_stage(), Rig::new(Tracer::Compute, Mode::Path, [4, 4]));
    let texture = Handle::new(Texture::from_fn(1, 1, |_, _| [255; 4]).unwrap());
    let material = Handle::new(Material::diffuse([0.5; 3]).with_texture(TextureSlot::BaseColor, texture.clone()));
    let cube = spawn(&mut world, Geometry::cuboid([1.0; 3]), material.clone(), Transform::IDENTITY);
    let lamp = world.spawn((Light::point(1.0), Transform::from_xyz(0.0, 3.0, 0.0))).id();
    let mut restarts = |change: &dyn Fn(&mut World, &mut View)| {
        rig.frame(&mut world);
        change(&mut world, &mut rig.view);
        rig.frame(&mut world);
        rig.view.samples() == 1
    };
    assert!(!restarts(&|_, _| {}));
    assert!(!restarts(&|world, _| _ = world.entity_mut(cube).insert(Transform::IDENTITY)));
    assert!(!restarts(&|_, view| view.settings.exposure = sunlit::Exposure::Manual(1.0)));
    assert!(restarts(&|world, _| world.get_mut::<Transform>(cube).unwrap().translation.x = 0.1));
    assert!(restarts(&|world, _| world.get_mut::<Light>(lamp).unwrap().intensity = 2.0));
    assert!(restarts(&|world, _| world.query::<&mut Camera>().single_mut(world).unwrap().near = 0.1));
    assert!(restarts(&|world, _| world.insert_resource(Environment::Gradient)));
    assert!(restarts(&|_, _| material.edit(|material| material.base_color.x = 0.1)));
    assert!(restarts(&|_, _| texture.set(Texture::from_fn(2, 2, |_, _| [9; 4]).unwrap())));
    assert!(restarts(&|_, view| view.settings.size = [5, 3]));
    assert!(restarts(&|world, _| _ = world.entity_mut(cube).remove::<MeshInstance>()));
    assert!(restarts(&|world, _| _ = world.despawn(lamp)));
}

#[test]
fn the_tracer_can_change_between_frames() {
    let (mut world, mut rig) = (lit_stage(), Rig::new(Tracer::Compute, Mode::Path, [8, 8]));
    spawn(&mut world, Geometry::torus(1.5, 0.5, 12), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let first = rig.render(&mut world, 2);
    for tracer in tracers().into_iter().chain(tracers()) {
        rig.renderer.set_tracer(Some(tracer)).unwrap();
        assert!(difference(&rig.render(&mut world, 2), &first) < 1e-3, "{tracer}");
    }
}

#[test]
fn a_removed_mesh_a_despawn_between_frames_and_a_reused_index_leave_no_shape_and_no_light() {
    for tracer in tracers() {
        let (mut world, mut rig) =
            (stage(Camera::perspective(0.5), [0.0, 0.0, 3.0], Vec3::ZERO), Rig::new(tracer, Mode::Path, [2, 2]));
        spawn(&mut world, Geometry::quad(50.0, 50.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
        let removals: [fn(&mut World, Entity); 3] = [
            |world, lamp| _ = world.entity_mut(lamp).remove::<MeshInstance>(),
            |world, lamp| _ = world.despawn(lamp),
            |world, lamp| {
                world.despawn(lamp);
                // Bevy hands freed indices out again in batches.
                let is_reused = (0..100_000).any(|_| {
                    let entity = world.spawn(Transform::from_xyz(0.0, 0.0, 1.0)).id();
                    entity.index() == lamp.index() || !world.despawn(entity)
                });
                assert!(is_reused);
            },
        ];
        for remove in removals {
            let lamp = spawn(
                &mut world,
                Geometry::cuboid([4.0; 3]),
                Material::emissive([1.0; 3]),
                Transform::from_xyz(0.0, 0.0, 6.0),
            );
            assert!(mean(&rig.render(&mut world, 8)).x > 0.01, "{tracer}");
            remove(&mut world, lamp);
            (0..3).for_each(|_| world.clear_trackers());
            assert_eq!(mean(&rig.frame(&mut world)), Vec3::ZERO, "{tracer}");
            assert_eq!((rig.view.samples(), rig.renderer.scene_stats().instances), (1, 1), "{tracer}");
        }
    }
}
