//! Instances that stand still are traced as one mesh, and nobody can tell.

use sunlit::prelude::*;
use sunlit::{Aov, Layers};
use sunlit_tests::*;

/// Rings that pass through each other, each with a red of its own. Some are mirrored, and some have holes.
fn rings(at: Vec3) -> (World, Vec<Entity>) {
    let mut world = stage(Camera::orthographic(3.0), at + Vec3::Z * 5.0, at);
    let holes = Handle::new(Texture::from_fn(8, 1, |x, _| [255, 255, 255, if x < 4 { 255 } else { 0 }]).unwrap());
    let ring = |index: u32| {
        let mut material = Material::diffuse([0.1 * (index + 1) as f32, 0.5, 0.5]);
        if index.is_multiple_of(3) {
            material = material.with_texture(TextureSlot::BaseColor, holes.clone());
            material.alpha_mode = AlphaMode::Mask(0.5);
        }
        let place = Transform::from_translation(at + Vec3::X * (0.1 * index as f32 - 0.4))
            .with_rotation(Quat::from_scaled_axis(Vec3::new(1.0, 0.3, 0.7) * index as f32))
            .with_scale(Vec3::new(if index.is_multiple_of(2) { -1.0 } else { 1.0 }, 0.8, 1.1));
        spawn(&mut world, Geometry::torus(0.8, 0.1, 16), material, place)
    };
    let rings = (0..8).map(ring).collect();
    (world, rings)
}

#[test]
fn merged_instances_look_as_they_do_apart_and_are_picked_as_themselves() {
    for (tracer, at) in tracers().into_iter().zip([Vec3::ZERO, Vec3::new(300.0, -2.0, 50.0)].into_iter().cycle()) {
        let (mut world, rings) = rings(at);
        let mut rig = Rig::new(tracer, Mode::Path, [32, 32]);
        let mut draw = |world: &mut World| {
            let pictures = [Aov::Albedo, Aov::Normal].map(|aov| {
                rig.view.settings.aov = aov;
                rig.render(world, 2)
            });
            (pictures, rig.renderer.scene_stats().merged_instances)
        };
        let (merged, merged_count) = draw(&mut world);
        // What no gameplay ray sees is never merged.
        for &ring in &rings {
            world.entity_mut(ring).insert(Layers::NONE);
        }
        let (apart, apart_count) = draw(&mut world);
        assert_eq!([merged_count, apart_count], [8, 0], "{tracer}");
        for (merged, apart) in merged.iter().zip(&apart) {
            assert!(difference(merged, apart) < 0.005, "{tracer}: {}", difference(merged, apart));
        }

        let (mut world, rings) = self::rings(at);
        let through = |ring: &Entity| {
            let place = world.get::<Transform>(*ring).unwrap();
            Ray::new(place.transform_point(Vec3::new(0.8, 0.0, 0.01)), place.rotation * Vec3::Y)
                .with_layers(Layers::only(1))
        };
        let ray = through(&rings[2]);
        world.entity_mut(rings[2]).insert(Layers::only(1));
        assert_eq!(rig.cast(&mut world, &[ray])[0].map(|hit| hit.entity), Some(rings[2]), "{tracer}");
        assert_eq!(rig.renderer.scene_stats().merged_instances, 8);
    }
}

#[test]
fn a_streaming_game_sees_each_change_at_once_and_merges_again_what_has_come_to_rest() {
    for tracer in tracers() {
        let (mut world, rings) = rings(Vec3::ZERO);
        let mut rig = Rig::new(tracer, Mode::Path, [16, 16])
            .with(|settings| (settings.aov, settings.most_samples) = (Aov::Albedo, 1));
        let mut fresh = Rig::new(tracer, Mode::Path, [16, 16]).with(|settings| settings.aov = Aov::Albedo);
        let merged_after = |rig: &mut Rig, world: &mut World, frames: u32| {
            (0..frames).for_each(|_| _ = rig.settle(world));
            rig.renderer.scene_stats().merged_instances
        };
        assert_eq!(merged_after(&mut rig, &mut world, 70), 8, "{tracer}");

        world.get_mut::<Transform>(rings[1]).unwrap().translation.y += 0.5;
        world.entity_mut(rings[2]).insert(Visibility::Hidden);
        world.entity_mut(rings[4]).insert(Tint::new([0.0, 1.0, 1.0]));
        world.despawn(rings[7]);
        let at_once = rig.frame(&mut world);
        assert_eq!(rig.renderer.scene_stats().merged_instances, 5, "{tracer}");
        assert_eq!(merged_after(&mut rig, &mut world, 70), 5, "{tracer}");
        assert_eq!(merged_after(&mut rig, &mut world, 300), 6, "{tracer}");
        rig.view.reset();
        let (later, wanted) = (rig.frame(&mut world), fresh.render(&mut world, 1));
        assert!(difference(&at_once, &wanted) < 1e-4 && difference(&later, &wanted) < 1e-4, "{tracer}");
    }
}

#[test]
fn the_next_level_merges_as_soon_as_the_first_did() {
    let (mut world, mut level) = rings(Vec3::ZERO);
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Albedo);
    for _ in 0..2 {
        (0..70).for_each(|_| _ = rig.settle(&mut world));
        assert_eq!(rig.renderer.scene_stats().merged_instances, 8);
        for ring in &mut level {
            let next = world.entity_mut(*ring).clone_and_spawn();
            world.get_mut::<Transform>(next).unwrap().translation.y += 0.1;
            world.despawn(std::mem::replace(ring, next));
        }
    }
}

#[test]
fn a_forest_stays_instanced() {
    let mut world = stage(Camera::default(), Vec3::Z * 5.0, Vec3::ZERO);
    let tree = Handle::from(Geometry::uv_sphere(1.0, 48).unwrap());
    world.spawn_batch(
        (0..200)
            .map(|index| (MeshInstance(tree.clone()), Transform::from_xyz(0.01 * index as f32, 0.0, 0.0)))
            .collect::<Vec<_>>(),
    );
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [2, 2]).with(|settings| settings.aov = Aov::Albedo);
    rig.render(&mut world, 1);
    assert_eq!(rig.renderer.scene_stats().merged_instances, 0);
}
