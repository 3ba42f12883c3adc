//! The TLAS holds every instance, however they lie and move.

use sunlit::prelude::*;
use sunlit_tests::*;

/// Aims a short ray at each ball, from within the gap around it.
fn assert_all_are_hit(rig: &mut Rig, world: &mut World, balls: &[(Entity, Vec3, f32)], what: &str) {
    let aim = |&(_, center, radius): &(Entity, Vec3, f32)| {
        Ray::between(center + 1.2 * radius * Vec3::ONE.normalize(), center)
    };
    let hits = rig.cast(world, &balls.iter().map(aim).collect::<Vec<_>>());
    for (hit, (entity, center, _)) in hits.into_iter().zip(balls) {
        let found = hit.unwrap_or_else(|| panic!("{what}: {entity} at {center} is missed")).entity;
        assert_eq!(world.get::<Transform>(found).unwrap().translation, *center, "{what}");
    }
}

#[test]
fn awkward_crowds_are_built_refitted_and_thinned() {
    let grid = |index: u32| 3.0 * Vec3::new((index % 17) as f32, (index / 17 % 13) as f32, (index / 221) as f32);
    let crowds: [(&str, Vec<(Vec3, f32)>); 6] = [
        ("nine", (0..9).map(|index| (grid(index), 1.0)).collect()),
        ("a grid", (0..5000).map(|index| (grid(index), 1.0)).collect()),
        ("coincident", vec![(Vec3::ONE, 1.0); 600]),
        ("doubling", (0..36).map(|power| (Vec3::X * 2f32.powi(power), 0.2 * 2f32.powi(power))).collect()),
        ("an outlier", (0..700).map(|index| (grid(index), 1.0)).chain([(Vec3::splat(1e9), 1e6)]).collect()),
        ("one", vec![(Vec3::ZERO, 1.0)]),
    ];
    for tracer in tracers() {
        let (mut world, mut rig) = (World::new(), Rig::new(tracer, Mode::Path, [2, 2]));
        for (name, crowd) in &crowds {
            let spawn = |&(center, radius)| {
                (world.spawn((Sphere::new(radius), Transform::from_translation(center))).id(), center, radius)
            };
            let mut balls: Vec<_> = crowd.iter().map(spawn).collect();
            assert_all_are_hit(&mut rig, &mut world, &balls, &format!("{name} on {tracer}"));
            for (entity, center, radius) in &mut balls {
                center.y += 2.5 * *radius;
                world.get_mut::<Transform>(*entity).unwrap().translation = *center;
            }
            assert_all_are_hit(&mut rig, &mut world, &balls, &format!("{name} on {tracer}, moved"));
            balls
                .extract_if(.., |(entity, ..)| entity.index_u32() % 3 == 1)
                .for_each(|(entity, ..)| _ = world.despawn(entity));
            assert_all_are_hit(&mut rig, &mut world, &balls, &format!("{name} on {tracer}, thinned"));
            assert_eq!(rig.renderer.scene_stats().instances, balls.len() as u64);
            balls.into_iter().for_each(|(entity, ..)| _ = world.despawn(entity));
        }
    }
}

#[test]
fn a_crowd_that_several_threads_follow_moves_mirrors_and_vanishes_alike() {
    let (mut world, mut rig) = (World::new(), Rig::new(Tracer::Compute, Mode::Path, [2, 2]));
    let spawn = |index: u32| {
        let center = 3.0 * Vec3::new((index % 200) as f32, 0.0, (index / 200) as f32);
        (world.spawn((Sphere::new(1.0), Transform::from_translation(center))).id(), center, 1.0)
    };
    let mut balls: Vec<_> = (0..30_000).map(spawn).collect();
    rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap().install(|| {
        assert_all_are_hit(&mut rig, &mut world, &balls, "at first");
        world.despawn(balls.swap_remove(9000).0);
        for (entity, center, _) in &mut balls[5000..] {
            center.y += 2.5;
            world.get_mut::<Transform>(*entity).unwrap().translation = *center;
        }
        world.get_mut::<Transform>(balls[20_000].0).unwrap().scale.x = -1.0;
        world.get_mut::<Transform>(balls.pop().unwrap().0).unwrap().scale = Vec3::ZERO;
        assert_all_are_hit(&mut rig, &mut world, &balls, "moved");
        assert_eq!(rig.renderer.scene_stats().instances, balls.len() as u64);
    });
}

#[test]
fn a_still_world_builds_nothing() {
    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Reflect, [2, 2]).with(|settings| settings.aov = sunlit::Aov::Position);
        let mut world = stage(Camera::default(), 3.0 * Vec3::Z, Vec3::ZERO);
        let wall =
            spawn(&mut world, Geometry::quad(9.0, 9.0), Material::default(), Transform::from_xyz(0.0, 0.0, -1.0));
        let mut builds = |world: &mut World| {
            assert_eq!(mean(&rig.frame(world)).z, world.get::<Transform>(wall).unwrap().translation.z, "{tracer}");
            rig.view.pass_times().iter().any(|pass| pass.name == "top level")
        };
        assert!(builds(&mut world), "{tracer}");
        // Compaction moves the wall's structure within a few frames, on a driver that shrinks it.
        (0..20).for_each(|_| _ = builds(&mut world));
        world.entity_mut(wall).insert(Transform::from_xyz(0.0, 0.0, -1.0));
        assert!(!builds(&mut world), "{tracer}");
        world.entity_mut(wall).insert(Transform::from_xyz(0.0, 0.0, -2.0));
        assert!(builds(&mut world), "{tracer}");
    }
}
