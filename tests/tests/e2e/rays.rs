//! Gameplay rays, picks and light meters, against answers known in closed form.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{Error, Layers};
use sunlit_tests::*;

/// Along -Z from the origin: a sheet whose left half is cut out, a pane of glass, a sphere and a wall.
fn gallery() -> (World, [Entity; 4]) {
    let mut world = stage(Camera::perspective(0.5), Vec3::ZERO, Vec3::NEG_Z);
    let at = |z: f32| Transform::from_xyz(0.0, 0.0, z);
    let halves = Texture::from_fn(64, 1, |x, _| [255, 255, 255, if x < 32 { 0 } else { 255 }]).unwrap();
    let masked = Material::default()
        .with_texture(TextureSlot::BaseColor, halves)
        .with(|sheet| sheet.alpha_mode = AlphaMode::Mask(0.5));
    let sheet = spawn(&mut world, Geometry::quad(2.0, 2.0), masked, at(-1.0));
    let pane =
        spawn(&mut world, Geometry::quad(2.0, 2.0), Material::glass(1.5).with(|pane| pane.volume = false), at(-2.0));
    let ball = world.spawn((Sphere::new(1.0), at(-5.0))).id();
    let wall = spawn(&mut world, Geometry::quad(20.0, 20.0), Material::default(), at(-9.0));
    world.entity_mut(pane).insert(Layers::only(1));
    world.entity_mut(wall).insert(Layers::only(31));
    (world, [sheet, pane, ball, wall])
}

#[test]
fn rays_see_cutouts_glass_spheres_and_layers() {
    for tracer in tracers() {
        let ((mut world, [sheet, pane, ball, wall]), mut rig) = (gallery(), Rig::new(tracer, Mode::Path, [100, 100]));
        let [left, right] = [-0.6, 0.6].map(|x| Ray::new(Vec3::X * x, 3.0 * Vec3::NEG_Z));
        let rays = [
            (right, Some((sheet, 1.0))),
            (left, Some((pane, 2.0))),
            (left.with_layers(Layers::ALL.without(1)), Some((ball, 4.2))),
            (right.with_layers(Layers::only(31)), Some((wall, 9.0))),
            (left.with_max_distance(1.9), None),
            (left.with_layers(Layers::NONE), None),
            (Ray::between(Vec3::ZERO, Vec3::ZERO), None),
            (Ray::new(Vec3::new(5.0, 0.0, -12.0), Vec3::Z), Some((wall, 3.0))),
        ];
        let hits = rig.cast(&mut world, &rays.map(|(ray, _)| ray));
        let found: Vec<_> =
            hits.iter().map(|hit| hit.map(|hit| (hit.entity, (hit.distance * 1e3).round() / 1e3))).collect();
        assert_eq!(found, rays.map(|(_, wanted)| wanted), "{tracer}");
        assert_near(hits[2].unwrap().position, [-0.6, 0.0, -4.2], 1e-5, tracer);
        assert_near(hits[2].unwrap().normal, [-0.6, 0.0, 0.8], 1e-4, tracer);
        assert_eq!([2, 7].map(|index| hits[index].unwrap().is_front), [true, false], "{tracer}");

        let sights =
            [right.with_max_distance(1.5), left.with_max_distance(3.0), left, right.with_layers(Layers::only(1))];
        assert_eq!(
            rig.renderer.lines_of_sight(&mut world, &sights).unwrap().wait().unwrap(),
            [false, true, false, true],
            "{tracer}"
        );

        let mut pick = |x: f32, layers| {
            let hit = rig.renderer.pick(&mut world, &rig.view, Vec2::new(x, 50.0), layers).unwrap().wait().unwrap();
            hit.map(|hit| hit.entity)
        };
        assert_eq!(
            [pick(70.0, Layers::ALL), pick(30.0, Layers::ALL), pick(30.0, Layers::only(0))],
            [sheet, pane, ball].map(Some)
        );

        world.entity_mut(sheet).insert(Layers::NONE);
        assert_eq!(rig.cast(&mut world, &[right])[0].map(|hit| hit.entity), Some(pane), "{tracer}");
    }
}

#[test]
fn an_answer_holds_for_the_world_as_it_was_asked() {
    let ((mut world, [sheet, ..]), mut rig) = (gallery(), Rig::new(Tracer::Compute, Mode::Path, [2, 2]));
    let ray = [Ray::new(0.5 * Vec3::X, Vec3::NEG_Z)];
    let earlier = rig.renderer.cast_rays(&mut world, &ray).unwrap();
    world.despawn(sheet);
    let successor = world.spawn((Sphere::new(0.2), Transform::from_xyz(0.5, 0.0, -0.5))).id();
    assert_eq!(rig.cast(&mut world, &ray)[0].unwrap().entity, successor);
    drop(rig);
    assert_eq!(earlier.poll().unwrap().expect("a later answer has come")[0].unwrap().entity, sheet);
}

#[test]
fn bad_queries_are_refused_by_index_and_none_is_no_error() {
    let (mut world, mut rig) = (gallery().0, Rig::new(Tracer::Compute, Mode::Path, [2, 2]));
    let good = Ray::new(Vec3::ZERO, Vec3::X);
    for bad in [Ray::new(Vec3::NAN, Vec3::X), Ray::new(Vec3::ZERO, Vec3::ZERO), good.with_max_distance(f32::NAN)] {
        let error = rig.renderer.cast_rays(&mut world, &[good, bad]).err().unwrap();
        assert!(matches!(&error, Error::InvalidQuery(text) if text.contains("ray 1")), "{error}");
    }
    assert!(rig.renderer.measure_light(&mut world, &[LightMeter::at(Vec3::INFINITY)]).is_err());
    assert_eq!(rig.cast(&mut world, &[]), []);
}

#[test]
fn light_meters_read_lamps_shadows_the_sky_and_bounces() {
    for tracer in tracers() {
        let (mut world, mut rig) =
            (stage(Camera::default(), Vec3::Z, Vec3::ZERO), Rig::new(tracer, Mode::Path, [2, 2]));
        let mut read =
            |world: &mut World, meter| rig.renderer.measure_light(world, &[meter]).unwrap().wait().unwrap()[0];
        let lamp = world.spawn((Light::point(8.0), Transform::from_xyz(0.0, 2.0, 0.0))).id();
        let meter = LightMeter::at(Vec3::ZERO);
        let black = Material::diffuse([0.0; 3]);
        let shade = spawn(&mut world, Geometry::plane(1.0, 1.0), black, Transform::from_xyz(0.0, 1.0, 0.0));
        world.entity_mut(shade).insert(Layers::only(2));
        assert_eq!(read(&mut world, meter), Vec3::ZERO, "{tracer}");
        let unshaded = meter.with_layers(Layers::only(0));
        assert_near(read(&mut world, unshaded), [2.0; 3], 1e-4, tracer);
        assert_near(read(&mut world, unshaded.facing(Vec3::new(0.8, 0.6, 0.0))), [1.2; 3], 1e-4, tracer);

        world.despawn(lamp);
        world.insert_resource(Environment::Constant(Vec3::ONE));
        assert_near(read(&mut world, unshaded), [4.0 * PI; 3], 0.01, tracer);
        // An endless floor under an even sky shines with its albedo, and does not shade a meter that lies on it.
        spawn(
            &mut world,
            Geometry::plane(4000.0, 4000.0),
            Material::diffuse([0.5; 3]),
            Transform::from_xyz(0.0, -1.0, 0.0),
        );
        assert_near(read(&mut world, unshaded.facing(Vec3::NEG_Y)), [0.5 * PI; 3], 0.02, tracer);
        let on_floor = LightMeter::at(Vec3::NEG_Y).facing(Vec3::Y).with_layers(Layers::only(0));
        assert_near(read(&mut world, on_floor), [PI; 3], 0.01, tracer);
    }
}

#[test]
fn what_a_ray_has_hit_can_be_seen_from_both_ends() {
    let mut world = World::new();
    let tilted = Transform::from_rotation(Quat::from_rotation_z(0.1));
    spawn(&mut world, Geometry::cuboid([30.0, 0.2, 30.0]), Material::default(), tilted);
    let eye = Vec3::new(0.3, 2.0, 5.0);
    let rays = Vec::from_iter((0..50).map(|step| Ray::new(eye, Vec3::new(0.013 * step as f32, -0.3, -1.0))));
    for tracer in tracers() {
        let mut rig = Rig::new(tracer, Mode::Path, [1, 1]);
        let hits = rig.cast(&mut world, &rays).into_iter().map(|hit| hit.unwrap().position);
        let lines = Vec::from_iter(hits.flat_map(|hit| [Ray::between(eye, hit), Ray::between(hit, eye)]));
        assert_eq!(rig.renderer.lines_of_sight(&mut world, &lines).unwrap().wait().unwrap(), [true; 100], "{tracer}");
    }
}
