//! What only Sunlit has, from Bevy's systems.

use bevy::prelude::*;
use sunlit_bevy::prelude::*;

use crate::rig::*;

#[test]
fn decals_fog_and_particles_show_and_hide() {
    let mut game = Game::new();
    game.world().insert_resource(ClearColor(Color::linear_rgb(0.0, 0.8, 0.0)));
    game.world().spawn(sun());
    game.spawn(Rectangle::new(9.0, 2.0), matte(Vec3::ONE), [0.0, 1.0, 0.0]);
    let paint = game.world().add_asset(matte([1.0, 0.0, 0.0]));
    let spark = ParticleEmitter::default().with(|one| {
        (one.rate, one.bursts, one.speed, one.lifetime) = (0.0, vec![(0.0, 1)], [0.0; 2], [3600.0; 2]);
        (one.size, one.size_variation, one.color) = (0.6.into(), 0.0, Vec4::new(0.0, 0.0, 1.0, 1.0).into());
        one.shading = ParticleShading::Glow(0.5);
    });
    let white = ParticleImage(game.world().add_asset(Image::default()));
    let soot = SunlitFog::sphere(0.5).with_color(Vec3::ZERO);
    let effects = children![
        (SunlitDecal::new(paint, [1.0, 1.0, 0.5]), Transform::from_xyz(0.0, 1.0, 0.0)),
        (spark, white, Transform::from_xyz(-1.0, -1.0, 0.0)),
        (soot, Transform::from_xyz(1.0, -1.0, 0.0).with_scale(Vec3::splat(0.8))),
    ];
    let parent = game.world().spawn((Transform::IDENTITY, Visibility::default(), effects)).id();
    let picture = game.picture();
    assert_near(picture.at(0.0, 0.5), [0.5, 0.0, 0.0], 0.04, "the decal");
    assert_near(picture.at(-0.5, -0.5), [0.0, 0.8, 0.5], 0.04, "the particle");
    assert_near(picture.at(0.5, -0.5), [0.0, 0.8 * (-0.8f32).exp(), 0.0], 0.06, "the fog");

    game.world().entity_mut(parent).insert(Visibility::Hidden);
    let picture = game.picture();
    assert_near(picture.at(0.0, 0.5), [0.5; 3], 0.04, "no decal");
    assert_near(picture.at(-0.5, -0.5) + picture.at(0.5, -0.5), [0.0, 1.6, 0.0], 0.02, "no particle and no fog");
}

#[test]
fn gameplay_rays_are_answered_without_a_camera() {
    let mut game = Game::new();
    game.camera().despawn();
    game.world().spawn((DirectionalLight { illuminance: 700.0, ..default() }, Transform::IDENTITY));
    let square = game.spawn(Rectangle::from_length(2.0), matte(Vec3::ZERO), [0.0, 0.0, 1.0]);
    let mut rays = game.world().resource_mut::<SunlitRays>();
    let hits = rays.cast([SunlitRay::new(4.0 * Vec3::Z, Vec3::NEG_Z), SunlitRay::new(4.0 * Vec3::Z, Vec3::Y)]);
    let sights = rays.lines_of_sight([0.0, 2.0].map(|z| SunlitRay::between(4.0 * Vec3::Z, z * Vec3::Z)));
    let broken = rays.cast([SunlitRay::new(Vec3::NAN, Vec3::Y)]);
    let lux = rays.measure_light([0.0, 2.0].map(|z| LightMeter::at(z * Vec3::Z).facing(Vec3::Z)));
    game.run_until(|_| lux.get().is_some());

    let hits: Vec<_> =
        hits.get().unwrap().unwrap().iter().map(|hit| hit.map(|hit| (hit.entity, hit.distance.round()))).collect();
    assert_eq!(hits, [Some((square, 3.0)), None]);
    assert_eq!(sights.get(), Some(Ok(&[false, true][..])));
    assert!(broken.get().unwrap().is_err());
    assert_eq!(lux.get().unwrap().unwrap().iter().map(|lux| lux.x.round()).collect::<Vec<_>>(), [0.0, 700.0]);
}
