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
fn random_edits_draw_as_a_new_renderer_draws_them() {
    let cases = tracers().into_iter().map(|tracer| (tracer, Mode::Reflect)).chain([(Tracer::Compute, Mode::Raster)]);
    for (tracer, mode) in cases {
        let (mut world, mut rig, mut fresh) =
            (lit_stage(), Rig::new(tracer, mode, [24, 16]), Rig::new(tracer, mode, [24, 16]));
        let mut state = 0x2545_f491u32;
        let mut random = move |below: usize| {
            state = state.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
            (state >> 12) as usize % below
        };
        let meshes = [0.8, 1.3].map(|size| Handle::<Mesh>::from(Geometry::cuboid([size; 3]).unwrap()));
        let materials = [Vec3::X, Vec3::Y, Vec3::ONE].map(|color| Handle::new(Material::diffuse(color)));
        // These keep the scene's features, and so its pipeline, the same throughout.
        world.spawn((
            Sphere::new(0.3),
            Materials::new(Material::emissive([3.0; 3])),
            Transform::from_xyz(0.0, 2.5, 0.0),
        ));
        let mut entities: Vec<Entity> = Vec::new();
        for step in 0..150 {
            entities.retain(|&entity| world.get_entity(entity).is_ok());
            let place =
                Transform::from_translation(Vec3::from_array([0; 3].map(|_| random(4001) as f32 / 1000.0 - 2.0)))
                    .with_rotation(Quat::from_rotation_y(random(628) as f32 / 100.0));
            let (mesh, material) = (meshes[random(2)].clone(), materials[random(3)].clone());
            if entities.len() < 4 || random(5) == 0 {
                entities.push(world.spawn((MeshInstance(mesh), Materials::new(material), place)).id());
                continue;
            }
            let index = random(entities.len());
            let mut entity = world.entity_mut(entities[index]);
            match random(13) {
                0 => entity.despawn(),
                1 => _ = entity.remove::<MeshInstance>(),
                2 => _ = entity.insert((MeshInstance(mesh), Materials::new(material))),
                3 => _ = entity.insert([Visibility::Hidden, Visibility::Visible][random(2)]),
                4 => _ = entity.remove::<(Visibility, Light)>(),
                5 if index > 0 => _ = entity.insert(ChildOf(entities[random(index)])),
                6 => _ = entity.remove::<ChildOf>(),
                7 => _ = entity.insert((Sphere::new(0.4), Light::point(2.0))).remove::<MeshInstance>(),
                8 => material.edit(|material| material.emission = Vec3::splat(random(2) as f32)),
                9 => mesh.set(Geometry::cuboid([0.5 + 0.1 * random(9) as f32; 3]).unwrap().into()),
                _ => _ = entity.insert(place),
            }
            // Some edits pile up over frames that are not drawn, while Bevy's own record of removals expires.
            world.clear_trackers();
            world.clear_trackers();
            if random(3) > 0 {
                let picture = rig.render(&mut world, 1);
                fresh.render(&mut lit_stage(), 1);
                let error = difference(&picture, &fresh.render(&mut world, 1));
                assert!(error < 1e-4, "{mode} on {tracer} at step {step}: {error}");
            }
        }
    }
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
