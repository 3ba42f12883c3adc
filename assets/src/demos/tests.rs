use std::collections::HashSet;

use sunlit::bevy_ecs::change_detection::{DetectChanges, Ref};
use sunlit::prelude::*;
use sunlit::{Settings, Skin};

use super::*;
use crate::animate;

fn world_of(demo: &Demo) -> World {
    let mut world = World::new();
    (demo.spawn)(&mut world).unwrap();
    world
}

fn materials(world: &mut World) -> Vec<Material> {
    world
        .query::<&Materials>()
        .iter(world)
        .flat_map(|list| &list.0)
        .map(|handle| Material::clone(&handle.get()))
        .collect()
}

fn poses_at(world: &mut World, seconds: f32) -> Vec<Transform> {
    animate(world, seconds);
    world.query::<&Transform>().iter(world).copied().collect()
}

fn is_written_at(world: &mut World, seconds: f32) -> bool {
    world.clear_trackers();
    animate(world, seconds);
    world.query::<Ref<Transform>>().iter(world).any(|transform| transform.is_changed())
}

#[test]
fn each_demo_starts_in_its_mode_and_on_its_tracer() {
    let starts = DEMOS.iter().map(|demo| {
        let mut settings = Settings::default();
        (demo.configure)(&mut settings);
        (demo.name, settings.mode, demo.tracer)
    });
    let expected = [
        ("showcase", Mode::Path, None),
        ("reflections", Mode::Reflect, Some(Tracer::Pipeline)),
        ("callables", Mode::Reflect, Some(Tracer::Pipeline)),
        ("shadows", Mode::Raster, Some(Tracer::Query)),
        ("textures", Mode::Reflect, None),
        ("spheres", Mode::Path, None),
        ("swarm", Mode::Realtime, None),
        ("crowd", Mode::Realtime, None),
        ("lights", Mode::Realtime, None),
        ("forest", Mode::Realtime, None),
        ("night", Mode::Realtime, None),
        ("lake", Mode::Realtime, None),
    ];
    assert_eq!(starts.collect::<Vec<_>>(), expected);
}

#[test]
fn motion_depends_on_time_alone_and_rests_when_time_does() {
    for demo in [showcase::DEMO, swarm::DEMO, crowd::DEMO, lights::DEMO, night::DEMO] {
        let mut world = world_of(&demo);
        let early = poses_at(&mut world, 1.0);
        assert!(poses_at(&mut world, 5.0) != early, "{}", demo.name);
        assert!(poses_at(&mut world, 1.0) == early, "{}", demo.name);
        assert!(!is_written_at(&mut world, 1.0), "{}", demo.name);
        assert!(is_written_at(&mut world, 2.0), "{}", demo.name);
    }
}

#[test]
fn the_showcase_is_small() {
    let mut world = world_of(&showcase::DEMO);
    let triangles: usize = world.query::<&MeshInstance>().iter(&world).map(|mesh| mesh.0.get().triangle_count()).sum();
    assert!(triangles < 300_000, "{triangles}");
}

#[test]
fn the_mirrors_face_each_other() {
    let mut world = world_of(&reflections::DEMO);
    let mut meshes = world.query::<(&MeshInstance, &Materials, &Transform)>();
    let mirrors = meshes.iter(&world).filter(|(_, materials, _)| materials.0[0].get().roughness == 0.0);
    let [first, second] = mirrors.map(|(.., place)| *place).collect::<Vec<_>>()[..] else { panic!("not two mirrors") };
    let across = (second.translation - first.translation).normalize();
    assert!(first.back().dot(across) > 0.999 && second.back().dot(across) < -0.999);
}

#[test]
fn one_mesh_has_all_three_callables() {
    let mut world = world_of(&callables::DEMO);
    let mut meshes = world.query::<(&MeshInstance, &Materials)>();
    let (_, materials) = meshes.iter(&world).find(|(mesh, _)| mesh.0.get().geometries.len() == 3).unwrap();
    let shaders: Vec<_> = materials.0.iter().map(|material| material.get().custom.clone().unwrap().shader).collect();
    assert_eq!(shaders, ["checker", "stripes", "solid"]);
}

#[test]
fn a_moving_light_with_a_size_shines_on_cut_outs() {
    let mut world = world_of(&shadows::DEMO);
    assert!(materials(&mut world).iter().any(|material| matches!(material.alpha_mode, AlphaMode::Mask(_))));
    let (light, place, arm) = world.query::<(&Light, &Transform, &ChildOf)>().single(&world).unwrap();
    assert!(light.size > 0.0);
    let offset = place.translation;
    let arm = arm.parent();
    let [before, after] = [0.0, 2.0].map(|seconds| {
        animate(&mut world, seconds);
        world.get::<Transform>(arm).unwrap().transform_point(offset)
    });
    assert!(before.distance(after) > 0.5);
}

#[test]
fn there_are_1024_different_textures_in_view() {
    let mut world = World::new();
    let view = (textures::DEMO.spawn)(&mut world).unwrap();
    let camera = Transform::from_translation(view.eye).looking_at(view.target, Vec3::Y).compute_affine().inverse();
    let edge = (0.5 * view.fov.to_radians()).tan() * Vec2::new(16.0 / 9.0, 1.0);
    let mut images = HashSet::new();
    for (materials, place) in world.query::<(&Materials, &Transform)>().iter(&world) {
        let seen = camera.transform_point3(place.translation);
        if seen.truncate().abs().cmplt(edge * -seen.z).all() {
            images.extend(materials.0[0].get().textures.values().map(|binding| binding.texture.get().rgba8().to_vec()));
        }
    }
    assert_eq!(images.len(), 1024);
}

#[test]
fn the_spheres_are_of_three_kinds_and_keep_still() {
    let mut world = world_of(&spheres::DEMO);
    assert_eq!(*world.resource::<Environment>(), Environment::Gradient);
    let mut spheres = world.query::<(&Sphere, &Materials)>();
    let materials = spheres.iter(&world).map(|(_, materials)| materials.0[0].get());
    let kinds: HashSet<_> = materials.map(|material| (material.metallic > 0.0, material.transmission > 0.0)).collect();
    assert_eq!(kinds, HashSet::from([(false, false), (true, false), (false, true)]));
    assert!(!is_written_at(&mut world, 3.0));
}

#[test]
fn every_bird_is_a_moving_instance_without_a_parent() {
    let mut world = world_of(&swarm::DEMO);
    let [before, after] = [3.0, 3.016].map(|seconds| poses_at(&mut world, seconds));
    let steps = before.iter().zip(&after).map(|(before, after)| before.translation.distance(after.translation));
    assert_eq!(steps.filter(|&step| step > 0.0 && step < 1.0).count(), 100_000);
    assert!(after.iter().all(|pose| pose.is_finite() && pose.scale.min_element() > 0.0));
    assert_eq!(world.query::<&ChildOf>().iter(&world).count(), 0);
}

#[test]
fn the_dancers_share_a_mesh_but_no_pose() {
    let mut world = world_of(&crowd::DEMO);
    let dancers: Vec<(MeshInstance, Skin)> =
        world.query::<(&MeshInstance, &Skin)>().iter(&world).map(|(mesh, skin)| (mesh.clone(), skin.clone())).collect();
    assert!(dancers.iter().all(|(mesh, skin)| *mesh == dancers[0].0 && skin.joints.len() == 20));
    let triangles = dancers[0].0.0.get().triangle_count();
    assert!((10_000..10_500).contains(&triangles), "{triangles}");
    let pose = |skin: &Skin| Vec::from_iter(skin.joints.iter().map(|&joint| world.get::<Transform>(joint).unwrap()));
    assert_eq!(dancers.iter().map(|(_, skin)| format!("{:?}", pose(skin))).collect::<HashSet<_>>().len(), 200);
}

#[test]
fn any_number_of_lamps_has_the_same_power() {
    let [few, many] = [1, 1000].map(|count| {
        let mut world = World::new();
        lights::lights(&mut world, count).unwrap();
        let mut lamps = world.query::<&Light>();
        assert_eq!(lamps.iter(&world).count(), count);
        lamps.iter(&world).map(|lamp| lamp.intensity * lamp.color.element_sum()).sum::<f32>()
    });
    assert!((many / few - 1.0).abs() < 1e-4, "{few} and {many}");
}
