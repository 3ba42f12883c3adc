//! What sets one entity apart: tint, emission, the rays that see it, and facing the camera. And fog.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{Aov, Fog};
use sunlit_tests::*;

const ALL_MODES: [Mode; 4] = [Mode::Path, Mode::Realtime, Mode::Reflect, Mode::Raster];

/// Every mode on `compute`, and `path` on the rest.
fn rigs(size: [u32; 2]) -> impl Iterator<Item = ((Tracer, Mode), Rig)> {
    let others = tracers().into_iter().filter(|&tracer| tracer != Tracer::Compute).map(|tracer| (tracer, Mode::Path));
    let all = ALL_MODES.map(|mode| (Tracer::Compute, mode)).into_iter().chain(others);
    all.map(move |(tracer, mode)| ((tracer, mode), Rig::new(tracer, mode, size).with(|settings| settings.bounces = 1)))
}

fn sun(direction: Vec3) -> (Light, Transform) {
    (Light::directional(PI), Transform::default().looking_to(direction, Vec3::X))
}

#[test]
fn tint_and_emission_set_an_entity_apart_and_reach_its_children() {
    for (what, mut rig) in rigs([16, 8]) {
        let mut world = stage(Camera::orthographic(1.0), Vec3::Z, Vec3::ZERO);
        world.spawn(sun(Vec3::NEG_Z));
        let tile = (MeshInstance::new(Geometry::quad(1.0, 2.0).unwrap()), Materials::new(Material::diffuse([0.8; 3])));
        world.spawn((tile.clone(), Transform::from_xyz(-0.5, 0.0, 0.0)));
        let parent =
            world.spawn((Transform::from_xyz(0.5, 0.0, 0.0), Tint::new([1.0, 0.5, 0.0]))).with_child(tile).id();
        let mut check = |world: &mut World, wanted: [f32; 3]| {
            let picture = rig.render(world, 16);
            assert_near(pixel(&picture, 1, 4), [0.8; 3], 0.03, what);
            assert_near(pixel(&picture, 14, 4), wanted, 0.03, what);
        };
        check(&mut world, [0.8, 0.4, 0.0]);
        world.entity_mut(parent).insert((Tint::new([0.25; 3]), Emission(Vec3::Z)));
        check(&mut world, [0.2, 0.2, 1.2]);
        world.entity_mut(parent).remove::<(Tint, Emission)>();
        check(&mut world, [0.8; 3]);
    }
}

#[test]
fn an_entitys_emission_lights_the_scene_as_a_materials_does() {
    let lit_by = |material: Material, emission: Option<Vec3>| {
        let mut world = stage(Camera::orthographic(0.2), [0.0, 0.5, 0.0], Vec3::ZERO);
        spawn(&mut world, Geometry::plane(9.0, 9.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
        let lamp = spawn(&mut world, Geometry::cuboid([0.3; 3]), material, Transform::from_xyz(0.0, 1.5, 0.0));
        emission.into_iter().for_each(|emission| _ = world.entity_mut(lamp).insert(Emission(emission)));
        mean(&Rig::new(Tracer::Compute, Mode::Path, [8, 8]).render(&mut world, 64))
    };
    let radiance = Vec3::new(30.0, 20.0, 10.0);
    assert_near(
        lit_by(Material::diffuse([0.0; 3]), Some(radiance)),
        lit_by(Material::emissive(radiance), None),
        0.03,
        "",
    );
}

#[test]
fn camera_and_shadow_rays_each_see_an_entity_on_their_own() {
    for (what, mut rig) in rigs([32, 16]) {
        // A black slab over the left half of a white floor throws its shadow on the right half.
        let mut world = stage(Camera::orthographic(1.0), [0.0, 4.0, 0.0], Vec3::ZERO);
        world.spawn(sun(Vec3::new(1.0, -1.0, 0.0)));
        spawn(&mut world, Geometry::plane(9.0, 9.0), Material::diffuse([1.0; 3]), Transform::IDENTITY);
        let slab = spawn(
            &mut world,
            Geometry::plane(1.0, 4.0),
            Material::diffuse([0.0; 3]),
            Transform::from_xyz(-0.5, 1.0, 0.0),
        );
        let all = SeenBy::ALL;
        for seen_by in [
            all,
            all.without_camera(),
            all.without_shadows(),
            all.without_bounces(),
            all.without_camera().without_shadows(),
        ] {
            world.entity_mut(slab).insert(seen_by);
            let picture = rig.render(&mut world, 32);
            for (x, is_dark) in [(3, seen_by.camera), (28, seen_by.shadows)] {
                let wanted = if is_dark { 0.0 } else { 0.5f32.sqrt() };
                assert!(
                    (pixel(&picture, x, 8).x - wanted).abs() < 0.05,
                    "{what:?}, {seen_by:?}: {} at {x}",
                    pixel(&picture, x, 8)
                );
            }
            let down = Ray::new(Vec3::new(-0.5, 4.0, 0.0), Vec3::NEG_Y);
            assert_eq!(rig.cast(&mut world, &[down])[0].unwrap().entity, slab);
        }
    }
}

#[test]
fn a_mirror_shows_what_bounce_rays_see() {
    for (what, mut rig) in rigs([4, 4]).filter(|((_, mode), _)| *mode != Mode::Raster) {
        let mut world = stage(Camera::orthographic(0.1), Vec3::Z, Vec3::ZERO);
        spawn(&mut world, Geometry::quad(2.0, 2.0), Material::metal([1.0; 3], 0.0), Transform::IDENTITY);
        let body = spawn(
            &mut world,
            Geometry::cuboid([1.0; 3]),
            Material::emissive([1.0; 3]),
            Transform::from_xyz(0.0, 0.0, 3.0),
        );
        for (seen_by, wanted) in
            [(SeenBy::ALL.without_camera().without_shadows(), 1.0), (SeenBy::ALL.without_bounces(), 0.0)]
        {
            world.entity_mut(body).insert(seen_by);
            let got = mean(&rig.render(&mut world, 8)).x;
            assert!((got - wanted).abs() < 0.02, "{what:?}, {seen_by:?}: {got}");
        }
    }
}

#[test]
fn what_casts_no_shadow_lets_the_sky_through_however_its_light_is_found() {
    let mut world = stage(Camera::orthographic(0.1), [0.0, 0.5, 0.0], Vec3::ZERO);
    world.insert_resource(Environment::Constant(Vec3::ONE));
    spawn(&mut world, Geometry::plane(99.0, 99.0), Material::diffuse([0.5; 3]), Transform::IDENTITY);
    let roof =
        spawn(&mut world, Geometry::plane(99.0, 99.0), Material::diffuse([0.0; 3]), Transform::from_xyz(0.0, 1.0, 0.0));
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [8, 8]);
    world.entity_mut(roof).insert(SeenBy::ALL.without_shadows());
    assert_near(mean(&rig.render(&mut world, 64)), [0.5; 3], 0.02, "without shadows");
    world.entity_mut(roof).insert(SeenBy::ALL.without_bounces());
    assert!(mean(&rig.render(&mut world, 64)).x < 0.005);
}

#[test]
fn a_billboard_faces_each_camera_and_lets_both_views_converge() {
    for (tracer, mode) in tracers().into_iter().zip([Mode::Path, Mode::Reflect, Mode::Raster].into_iter().rev()) {
        let mut world = World::new();
        let card = spawn(
            &mut world,
            Geometry::quad(1.0, 1.0),
            Material::default(),
            Transform::from_rotation(Quat::from_rotation_x(1.0)),
        );
        let mut rig = Rig::new(tracer, mode, [2, 2]).with(|settings| settings.aov = Aov::Normal);
        let eyes = [Vec3::new(3.0, 4.0, 0.0), Vec3::new(0.0, 0.0, -5.0)];
        let mut views = eyes.map(|eye| {
            let mut view = View::default();
            view.settings = rig.view.settings;
            let placed = Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y);
            view.settings.camera = Some(world.spawn((Camera::orthographic(0.2), placed)).id());
            view
        });
        for (billboard, flatten) in [(Billboard::FACING, Vec3::ONE), (Billboard::UPRIGHT, Vec3::new(1.0, 0.0, 1.0))] {
            world.entity_mut(card).insert(billboard);
            for frame in 1..=3 {
                for (view, eye) in views.iter_mut().zip(eyes) {
                    std::mem::swap(&mut rig.view, view);
                    assert_near(mean(&rig.frame(&mut world)), (eye * flatten).normalize(), 1e-3, (tracer, billboard));
                    assert_eq!(rig.view.samples(), frame);
                    std::mem::swap(&mut rig.view, view);
                }
            }
        }
    }
}

#[test]
fn fog_halves_what_lies_its_distance_away_and_thins_with_height() {
    for (what, mut rig) in rigs([4, 4]) {
        let mut world = stage(Camera::orthographic(0.01), [0.0, 2.0, 10.0], [0.0, 2.0, 0.0]);
        spawn(&mut world, Geometry::quad(9.0, 9.0), Material::emissive([1.0, 0.0, 0.0]), Transform::IDENTITY);
        let even = Fog::new(Vec3::Z, 5.0);
        for (fog, passed) in [(even, 0.25), (even.thinning_above(0.0, 2.0), 0.5)] {
            rig.view.settings.fog = Some(fog);
            assert_near(mean(&rig.render(&mut world, 4)), [passed, 0.0, 1.0 - passed], 0.01, what);
        }
        // Straight up, the whole column is as thick as 2 m ÷ ln 2 at the base.
        let mut world = stage(Camera::orthographic(0.01), Vec3::ZERO, Vec3::Y);
        assert_near(mean(&rig.render(&mut world, 4)), Vec3::Z * (1.0 - (-2.0f32 / 5.0).exp()), 0.01, what);
        rig.view.settings.fog = Some(Fog::new(Vec3::ONE, 0.0));
        assert!(rig.renderer.draw(&mut world, &mut rig.view).unwrap_err().to_string().contains("fog"));
    }
}
