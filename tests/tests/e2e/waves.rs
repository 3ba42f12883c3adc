//! Vertex functions, wind and water.

use std::f32::consts::PI;

use sunlit::prelude::*;
use sunlit::{OwnVertices, PixelFormat};
use sunlit_tests::*;

use crate::lines_of_sight::*;

#[test]
fn wind_moves_a_mesh_for_the_camera_for_mirrors_and_for_shadows() {
    in_every_case(|rig, world, case| {
        wall(world);
        world.spawn(aimed(Light::directional(PI * 2f32.sqrt()), [0.0, 2.0, 2.0]));
        // At a time of 0 the gust is 0.53 of the sway, and the tremble is within 0.08 of it.
        let blown =
            |sway: f32| Material::diffuse([0.0, 0.0, 0.5]).with_custom(CustomMaterial::wind(sway * Vec3::X, 50.0));
        let material = Handle::new(blown(0.0));
        let card = Geometry::new(
            [[-0.4, 99.6], [0.4, 99.6], [0.4, 100.4], [-0.4, 100.4]].map(|[x, y]| Vec3::new(x, y, 0.0)).into(),
            vec![[0, 1, 2], [0, 2, 3]],
        );
        let card = spawn(world, card, material.clone(), Transform::from_xyz(-0.8, -100.0, 1.0));
        assert_near(seen(rig, world).with_z(1.0), Vec3::ONE, 0.01, case);
        material.set(blown(1.5));
        let covered = seen(rig, world);
        assert!(covered.z > 0.3 && covered.y < 0.01, "{case:?}: {covered}");
        world.entity_mut(card).insert(Transform::from_xyz(-0.8, -99.0, 1.0));
        assert!(seen(rig, world).y < 0.02, "{case:?}: there is no shadow");
    });
}

#[test]
fn instances_share_moving_vertices_unless_they_have_their_own_and_motion_vectors_follow() {
    for tracer in tracers() {
        let mut world = stage(Camera::orthographic(4.0), [0.0, 9.0, 0.0], Vec3::ZERO);
        let sheet = MeshInstance::new(Geometry::grid(1.0, 1.0, [8, 8]).unwrap());
        let water = Materials::new(Material::default().with_custom(CustomMaterial::waves(0.4, 2.0)));
        for x in [-1.0, 1.0] {
            world.spawn((sheet.clone(), water.clone(), Transform::from_xyz(x, 0.0, 0.0)));
        }
        let mut rig = Rig::new(tracer, Mode::Path, [8, 8]).with(|settings| settings.aov = sunlit::Aov::Position);
        let mut heights_at = |world: &mut World, time: f32| {
            rig.view.settings.time = time;
            rig.frame(world);
            let rays = [-1.0, 1.0].map(|x| Ray::new(Vec3::new(x + 0.1, 5.0, 0.1), Vec3::NEG_Y));
            rig.cast(world, &rays).into_iter().map(|hit| hit.unwrap().position.y).collect::<Vec<_>>()
        };
        let [early, late] = [0.0, 0.4].map(|time| heights_at(&mut world, time));
        assert!(
            (early[0] - early[1]).abs() < 1e-5 && (early[0] - late[0]).abs() > 0.01,
            "{tracer}: {early:?}, {late:?}"
        );

        let mut world = stage(Camera::orthographic(4.0), [0.0, 2.0, 9.0], [0.0, 2.0, 0.0]);
        let stalk = MeshInstance::new(Geometry::quad(3.0, 8.0).unwrap());
        let wind = Materials::new(Material::default().with_custom(CustomMaterial::wind(Vec3::X, 4.0)));
        let entity = world.spawn((stalk, wind, OwnVertices)).id();
        let mut rig = Rig::new(tracer, Mode::Path, [8, 8])
            .with(|settings| (settings.aov, settings.depth) = (sunlit::Aov::Position, true));
        let mut has_motion_at = |world: &mut World, time: f32| {
            rig.view.settings.time = time;
            rig.frame(world);
            let motion = rig.renderer.read_pixels(&rig.view, PixelFormat::Motion16).unwrap().wait().unwrap();
            motion.chunks(4).any(|pixel| pixel[1] & 0x7f > 0x2c)
        };
        assert_eq!([0.0, 0.5, 0.5].map(|time| has_motion_at(&mut world, time)), [false, true, false], "{tracer}");
        // Further downwind, the gust comes later.
        let mut lean_at = |x: f32| {
            world.entity_mut(entity).insert(Transform::from_xyz(x, 0.0, 0.0));
            let across: Vec<Ray> =
                (0..200).map(|step| Ray::new(Vec3::new(x + 1.0 + 0.01 * step as f32, 3.0, 5.0), Vec3::NEG_Z)).collect();
            rig.cast(&mut world, &across).into_iter().flatten().count()
        };
        assert!(lean_at(0.0).abs_diff(lean_at(10.0)) > 10, "{tracer}");
    }
}

#[test]
fn water_absorbs_with_depth_and_has_a_window_from_below() {
    let calm = Material::water().with_custom(CustomMaterial::waves(0.002, 2.5));
    let passed = |metres: f32| calm.attenuation_color.powf(metres / calm.attenuation_distance);
    in_every_case(|rig, world, case| {
        // The whole world is tilted, so that the camera looks down.
        let tilt = Transform::from_rotation(Quat::from_rotation_x(-0.5 * PI));
        world.query::<&mut Transform>().iter_mut(world).for_each(|mut place| *place = tilt * *place);
        spawn(world, Geometry::grid(9.0, 9.0, [8, 8]), calm.clone(), Transform::from_xyz(0.0, 2.0, 0.0));
        spawn(world, Geometry::plane(9.0, 9.0), Material::emissive(Vec3::ONE), Transform::IDENTITY);
        // Radiance falls by η² on leaving the water.
        assert_near(seen(rig, world), 0.98 * 1.333f32.powi(-2) * passed(2.0), 0.03, case);
    });

    for mode in [Mode::Path, Mode::Realtime, Mode::Reflect] {
        let from_below = |degrees: f32| {
            let (sine, cosine) = degrees.to_radians().sin_cos();
            let mut world = stage(Camera::perspective(0.01), [0.0, -1.0, 0.0], [sine, cosine - 1.0, 0.0]);
            world.insert_resource(Environment::Constant(Vec3::ONE));
            spawn(&mut world, Geometry::grid(9.0, 9.0, [8, 8]), calm.clone(), Transform::IDENTITY);
            spawn(
                &mut world,
                Geometry::plane(90.0, 90.0),
                Material::emissive(1e-3 * Vec3::X),
                Transform::from_xyz(0.0, -2.0, 0.0),
            );
            seen(&mut Rig::new(Tracer::Compute, mode, [8, 8]), &mut world)
        };
        // The critical angle is 48.6°.
        let (window, mirror) = (from_below(40.0), from_below(56.0));
        assert!(window.z > 1.3 && mirror.z == 0.0 && mirror.x > 1e-5, "{mode}: {window}, {mirror}");
    }
}
