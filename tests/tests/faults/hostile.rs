//! Values from the game that make no sense. Each gets an error or one warning, and the rest is drawn.

use sunlit::prelude::*;
use sunlit::{Decal, FogVolume, MorphTarget, MorphWeights, ParticleEmitter, Skin};
use sunlit_tests::*;

use crate::{Turn, scene, warnings};

type Spoil = fn(&mut World, Entity);

fn insert(world: &mut World, entity: Entity, bundle: impl bevy_ecs::bundle::Bundle) {
    world.entity_mut(entity).insert(bundle);
}

#[test]
fn an_invalid_entity_gets_one_warning_that_names_it() {
    let _turn = Turn::on("");
    let (gpu, log) = validated_gpu();
    let cases: [(&str, Spoil); 11] = [
        ("not finite", |world, entity| insert(world, entity, Transform::from_translation(Vec3::NAN))),
        ("not finite", |world, entity| insert(world, entity, Transform::from_scale(Vec3::INFINITY))),
        ("not finite", |world, entity| insert(world, entity, Transform::from_rotation(Quat::NAN))),
        ("1e12", |world, entity| insert(world, entity, Transform::from_xyz(1e30, 0.0, 0.0))),
        ("scale is 0", |world, entity| insert(world, entity, Transform::from_scale(Vec3::ZERO))),
        ("not finite", |world, entity| {
            _ = world.entity_mut(entity).remove::<MeshInstance>().insert(Sphere::new(f32::NAN))
        }),
        ("not finite", |world, entity| insert(world, entity, MorphWeights(vec![f32::INFINITY]))),
        ("not finite", |world, entity| insert(world, entity, Billboard::FACING.with_roll(f32::NAN))),
        ("clamped", |world, entity| insert(world, entity, (Tint(Vec4::NAN), Emission(Vec3::INFINITY)))),
        ("light", |world, entity| insert(world, entity, Light::point(-1.0))),
        ("own ancestor", |world, entity| {
            let child = world.spawn((Transform::IDENTITY, ChildOf(entity))).id();
            insert(world, entity, ChildOf(child));
        }),
    ];
    for &tracer in &gpu.info().tracers {
        let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), scene::view(Mode::Reflect, [8, 6]));
        renderer.set_tracer(Some(tracer)).unwrap();
        for (number, (words, spoil)) in cases.into_iter().enumerate() {
            let mut world = scene::furnished();
            let wanted = renderer.render(&mut world, &mut view, 1).unwrap();
            // Under the floor, where it changes nothing if it is drawn.
            let card = Geometry::quad(0.1, 0.1).unwrap().with_morph_target(MorphTarget::new(vec![Vec3::X; 4]));
            let entity = spawn(&mut world, card, Material::diffuse([0.5; 3]), Transform::from_xyz(0.0, -9.0, 0.0));
            spoil(&mut world, entity);
            let said = warnings(|| {
                for _ in 0..3 {
                    world.get_mut::<Transform>(entity).unwrap().translation.y -= 1.0;
                    let picture = renderer.render(&mut world, &mut view, 1).unwrap();
                    assert!(
                        picture.rejected_samples() == 0 && (words == "clamped" || difference(&picture, &wanted) < 1e-5),
                        "{tracer}, case {number}"
                    );
                }
            });
            assert!(
                said.len() == 1 && said[0].contains(words) && said[0].contains("entity "),
                "{tracer}, case {number}: {said:?}"
            );
        }
    }
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn dangling_and_circular_references_do_no_harm() {
    let _turn = Turn::on("");
    let (gpu, log) = validated_gpu();
    let (mut renderer, mut view, mut world) =
        (Renderer::new(&gpu).unwrap(), scene::view(Mode::Reflect, [8, 6]), scene::furnished());
    let wanted = renderer.render(&mut world, &mut view, 1).unwrap();
    let gone = world.spawn_empty().id();
    world.despawn(gone);
    let bent = Geometry::quad(0.1, 0.1).unwrap().with_joints(vec![[0, 9, 0, 0]; 4], vec![Vec4::ONE; 4]);
    let entity = spawn(&mut world, bent, Material::diffuse([0.5; 3]), Transform::from_xyz(0.0, -9.0, 0.0));
    world.entity_mut(entity).insert((ChildOf(entity), Skin::new([gone], []), AnimationPlayer::new([], [gone])));
    sunlit::advance_animations(&mut world, f32::NAN);
    assert!(difference(&renderer.render(&mut world, &mut view, 1).unwrap(), &wanted) < 1e-5);

    // Handles, and even the view, work with a renderer on any device.
    let other = Renderer::new(&validated_gpu().0).unwrap().render(&mut world, &mut view, 1).unwrap();
    assert!(difference(&other, &wanted) < 1e-5 && renderer.read(&mut view).is_err());
    view.settings.camera = Some(gone);
    assert!(matches!(renderer.draw(&mut world, &mut view), Err(sunlit::Error::NoCamera)));
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn a_texture_past_the_devices_capacity_is_left_out_by_name() {
    let _turn = Turn::on("few-textures");
    let (gpu, log) = validated_gpu();
    let mut world = stage(Camera::orthographic(1.0), Vec3::Z, Vec3::ZERO);
    for index in 0..=gpu.texture_capacity() {
        let red = Texture::from_fn(1, 1, |_, _| [255, 0, 0, 255]).unwrap().named(format!("tile {index}"));
        let tile = Material::default().with_texture(TextureSlot::BaseColor, red);
        spawn(&mut world, Geometry::quad(1.0, 1.0), tile, Transform::from_xyz(index as f32 - 2.0, 0.0, 0.0));
    }
    let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), scene::view(Mode::Reflect, [5, 1]));
    view.settings.aov = sunlit::Aov::Albedo;
    let said = warnings(|| {
        (0..3).for_each(|_| {
            assert_eq!(mean(&renderer.render(&mut world, &mut view, 1).unwrap()), Vec3::new(1.0, 0.2, 0.2))
        })
    });
    assert!(said.len() == 1 && said[0].contains("\"tile ") && said[0].contains("all 4 slots"), "{said:?}");
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn a_bad_effect_gets_one_warning_and_never_a_hang() {
    let _turn = Turn::on("");
    let (gpu, log) = validated_gpu();
    fn emitter(world: &mut World, entity: Entity, change: impl FnOnce(&mut ParticleEmitter)) {
        insert(world, entity, ParticleEmitter::default().with(change));
    }
    let cases: [(&str, Spoil); 9] = [
        ("`rate` has NaN", |world, entity| emitter(world, entity, |emitter| emitter.rate = f32::NAN)),
        ("`lifetime` has inf", |world, entity| emitter(world, entity, |emitter| emitter.lifetime[1] = f32::INFINITY)),
        ("`flipbook` has 0", |world, entity| emitter(world, entity, |emitter| emitter.flipbook = [0, 0])),
        ("room for 1048576 particles", |world, entity| emitter(world, entity, |emitter| emitter.rate = 6e7)),
        ("`density` has -1", |world, entity| insert(world, entity, FogVolume::cuboid(-1.0))),
        ("`half_height` has inf", |world, entity| insert(world, entity, FogVolume::height(0.1, f32::INFINITY))),
        ("`size` has 0", |world, entity| insert(world, entity, Decal::new(Material::default(), Vec3::ZERO))),
        ("clouds is out of range", |world, _| {
            world.insert_resource(Environment::Sky(Sky::default().with_clouds(f32::NAN)))
        }),
        ("its own texture in sight", |world, entity| {
            let (mut view, picture) = View::monitor([4, 4]);
            view.settings.mode = Mode::Path;
            spawn(
                world,
                Geometry::quad(1.0, 1.0),
                Material::emissive([9.0; 3]).with_texture(TextureSlot::Emission, picture),
                Transform::from_xyz(0.0, 0.0, -1.0),
            );
            insert(world, entity, (view, Camera::default()));
        }),
    ];
    for (words, spoil) in cases {
        let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), scene::view(Mode::Path, [4, 4]));
        renderer.set_tracer(Some(Tracer::Compute)).unwrap();
        let mut world = stage(Camera::default(), 2.0 * Vec3::Z, Vec3::ZERO);
        let entity = world.spawn_empty().id();
        spoil(&mut world, entity);
        let said = warnings(|| {
            for frame in 0..2 {
                view.settings.time = frame as f32 / 60.0;
                world.entity_mut(entity).insert(Transform::from_xyz(0.0, 0.01 * frame as f32, 0.0));
                assert_eq!(renderer.render(&mut world, &mut view, 1).unwrap().rejected_samples(), 0, "{words}");
            }
        });
        assert!(said.len() == 1 && said[0].contains(words), "{words}: {said:?}");
    }
    assert_eq!(log.messages(), [""; 0]);
}

#[test]
fn nonsense_in_a_lens_an_outline_or_a_projection_leaves_the_picture_finite() {
    let _turn = Turn::on("");
    let (gpu, log) = validated_gpu();
    let (mut renderer, mut view) = (Renderer::new(&gpu).unwrap(), scene::view(Mode::Realtime, [8, 6]));
    for value in [f32::NAN, f32::INFINITY, -1.0, 1e30] {
        let mut world = scene::empty();
        let pattern = Texture::from_fn(2, 2, |_, _| [255; 4]).unwrap();
        world.spawn((Light::directional(1.0), sunlit::ProjectedTexture::new(pattern).with_tile_size(value), DOWN));
        let floor = spawn(&mut world, Geometry::plane(9.0, 9.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
        world.entity_mut(floor).insert(sunlit::Outline::new([value; 3]).with_width(value));
        (view.settings.motion_blur, view.settings.render_scale, view.settings.time) = (value, value, value);
        for (aperture, distance) in [(0.0, 1.0), (value, 1.0), (0.01, value)] {
            *world.query::<&mut Camera>().single_mut(&mut world).unwrap() =
                Camera::default().with_depth_of_field(aperture, distance);
            match renderer.render(&mut world, &mut view, 2) {
                Ok(picture) => assert!(picture.rejected_samples() == 0 && mean(&picture).is_finite(), "{value}"),
                Err(error) => assert!(aperture != 0.0 && error.to_string().contains("camera"), "{value}: {error}"),
            }
        }
    }
    assert_eq!(log.messages(), [""; 0]);
}
