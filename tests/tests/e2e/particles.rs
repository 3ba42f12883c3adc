//! Particles, and additive materials.

use std::f32::consts::{PI, SQRT_2};

use sunlit::prelude::*;
use sunlit::{EmitterShape, Fade, Falloff, LifeCurve, ParticleCollision, ParticleEmitter, ParticleShading};
use sunlit_tests::*;

use crate::lines_of_sight::*;

/// One particle that stays where it is, and lives for ten seconds.
fn single(size: f32, color: [f32; 4], shading: ParticleShading) -> ParticleEmitter {
    ParticleEmitter::default().with(|one| {
        (one.rate, one.bursts, one.speed, one.lifetime) = (0.0, vec![(0.0, 1)], [0.0; 2], [10.0; 2]);
        (one.size, one.size_variation, one.color, one.shading) = (size.into(), 0.0, Vec4::from(color).into(), shading);
        one.texture = Some(plain_texture([255; 4]));
    })
}

#[test]
fn a_glowing_particle_adds_its_radiance_and_lights_a_wall() {
    in_every_case(|rig, world, case| {
        wall(world);
        let glow = single(0.2, [1.0, 0.5, 0.0, 0.5], ParticleShading::Glow(100.0));
        let emitter = world.spawn((glow, Transform::from_xyz(0.0, 1.0, 1.0))).id();
        // Its intensity is 50 × 0.2², and it is √2 m away, at 45°.
        assert_near(seen(rig, world), Vec3::new(1.0, 0.5, 0.0) / (SQRT_2 * PI), 0.03, case);
        world.despawn(emitter);
        world.insert_resource(Environment::BLACK);
        assert_eq!(seen(rig, world), Vec3::ZERO, "{case:?}");
        // The wall cuts it in half.
        world.spawn(single(1.0, [0.0, 0.0, 1.0, 1.0], ParticleShading::Glow(4.0)));
        assert_near(seen(rig, world), 2.0 * Vec3::Z, 0.03, case);
    });
}

#[test]
fn smoke_hides_what_is_behind_it_casts_a_shadow_and_is_lit() {
    in_every_case(|rig, world, case| {
        let wall = wall(world);
        world.spawn(aimed(Light::directional(PI * SQRT_2), [0.0, 2.0, 2.0]));
        let mut with_puff = |world: &mut World, color: [f32; 4], shading: ParticleShading, place: [f32; 3]| {
            let puff = world.spawn((single(0.5, color, shading), Transform::from_translation(place.into()))).id();
            let color = seen(rig, world);
            world.despawn(puff);
            color
        };
        let soot = [0.0, 0.0, 0.0, 0.6];
        assert_near(with_puff(world, soot, ParticleShading::Lit, [0.0, 0.0, 1.5]), [0.4; 3], 0.06, case);
        assert_near(with_puff(world, soot, ParticleShading::Lit, [0.0, 2.0, 2.0]), [0.4; 3], 0.03, case);
        assert_near(with_puff(world, soot, ParticleShading::LitWithoutShadows, [0.0, 2.0, 2.0]), [1.0; 3], 0.03, case);
        world.despawn(wall);
        // A puff that is so dark scatters hardly any light twice. Half of it shades its centre.
        let wanted = 0.02 * 0.3 * 0.7f32.sqrt() * SQRT_2 / 4.0;
        assert_near(
            with_puff(world, [0.02, 0.0, 0.0, 0.3], ParticleShading::Lit, [0.0; 3]),
            wanted * Vec3::X,
            0.08,
            case,
        );
    });
}

#[test]
fn crowded_particles_add_up() {
    in_every_case(|rig, world, case| {
        // More than a ray visits one by one.
        let crowd = |count: u32, emitter: ParticleEmitter| emitter.with(|all| all.bursts = vec![(0.0, count)]);
        let glow = world.spawn(crowd(6000, single(1.0, [1.0; 4], ParticleShading::Glow(1e-3)))).id();
        assert_near(mean(&rig.render(world, 2)), [6.0; 3], 0.03, case);
        world.despawn(glow);

        wall(world);
        world.spawn(aimed(Light::directional(PI * SQRT_2), [0.0, 2.0, 2.0]));
        let mut in_the_shade_of = |smoke: ParticleEmitter| {
            let smoke = world.spawn((smoke, Transform::from_xyz(0.0, 2.0, 2.0))).id();
            let color = seen(rig, world);
            world.despawn(smoke);
            color
        };
        // They have a cross-section of 2.048 m², and fill a ball, whose middle holds 1.5 times the mean.
        let dust = crowd(2048, single(0.4, [0.0, 0.0, 0.0, 0.00623], ParticleShading::Lit));
        let dust = dust.with(|dust| dust.shape = EmitterShape::Sphere(1.4));
        assert_near(in_the_shade_of(dust), [(-1.5 * 2.048 / (PI * 1.96)).exp(); 3], 0.08, case);
        let soot = crowd(40, single(2.0, [0.0, 0.0, 0.0, 0.02], ParticleShading::Lit)).with(|soot| soot.texture = None);
        assert_near(in_the_shade_of(soot), [0.98f32.powi(40); 3], 0.15, case);
    });
}

#[test]
fn realtime_draws_the_sprites_that_rays_find() {
    for camera in [Camera::perspective(1.6), Camera::orthographic(2.5)] {
        let mut world = stage(camera, [0.0, 0.5, 1.2], [0.0, 0.4, 0.0]);
        spawn(&mut world, Geometry::quad(0.6, 9.0), Material::diffuse(Vec3::ZERO), Transform::from_xyz(0.5, 0.0, 0.1));
        let veil = Material::diffuse(Vec3::ZERO).with(|veil| (veil.alpha, veil.alpha_mode) = (0.5, AlphaMode::Blend));
        spawn(&mut world, Geometry::quad(0.6, 9.0), veil, Transform::from_xyz(-0.5, 0.0, 0.1));
        world.spawn(ParticleEmitter::sparks().with(|sparks| {
            (sparks.rate, sparks.size, sparks.stretch, sparks.spin) = (250.0, 0.12.into(), 0.08, 1.0);
            (sparks.collision, sparks.texture) = (ParticleCollision::None, Some(plain_texture([255; 4])));
        }));
        let picture = |mode: Mode, world: &mut World| Rig::new(Tracer::Compute, mode, [27, 21]).render(world, 32);
        let (tiled, traced) = (picture(Mode::Realtime, &mut world), picture(Mode::Reflect, &mut world));
        assert_near(mean(&tiled), mean(&traced), 0.02, camera);
        assert!(difference(&tiled, &traced) < 0.1, "{camera:?}: {}", difference(&tiled, &traced));
    }
}

/// Where the light in a picture of 2 m by 2 m is centred, and how much there is.
fn centre_of_light(picture: &sunlit::Picture) -> (Vec2, f32) {
    let side = picture.size()[0];
    let place = |index: u32| {
        (Vec2::new((index % side) as f32, (side - 1 - index / side) as f32) + 0.5) * 2.0 / side as f32 - 1.0
    };
    let total: f32 = picture.radiance().iter().map(|pixel| pixel.x).sum();
    ((0..).zip(picture.radiance()).map(|(index, pixel)| pixel.x * place(index)).sum::<Vec2>() / total, total)
}

#[test]
fn particles_fly_bounce_off_the_scene_and_die_on_every_tracer() {
    for tracer in tracers() {
        let after = |collision: ParticleCollision, seconds: f32| {
            let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
            spawn(
                &mut world,
                Geometry::plane(9.0, 9.0),
                Material::diffuse(Vec3::ZERO),
                Transform::from_xyz(0.0, -0.5, 0.0),
            );
            let ball = single(0.2, [1.0; 4], ParticleShading::Glow(1.0)).with(|ball| {
                (ball.speed, ball.spread, ball.acceleration, ball.collision) =
                    ([0.5; 2], 0.0, -2.0 * Vec3::Y, collision);
            });
            world.spawn((ball, Transform::from_xyz(0.0, 0.5, 0.0).with_rotation(Quat::from_rotation_z(-0.5 * PI))));
            let mut rig = Rig::new(tracer, Mode::Path, [32, 32]);
            rig.render(&mut world, 1);
            rig.view.settings.time = seconds;
            centre_of_light(&rig.render(&mut world, 32))
        };
        // It meets the floor after a second, at 2 m/s.
        let bounce = ParticleCollision::Bounce { restitution: 0.75, friction: 0.0 };
        for (collision, seconds, wanted) in
            [(bounce, 0.5, [0.25, 0.25]), (ParticleCollision::None, 1.15, [0.575, -0.8225]), (bounce, 1.5, [0.75, 0.0])]
        {
            let (place, _) = after(collision, seconds);
            assert!(place.abs_diff_eq(wanted.into(), 0.06), "{tracer}, {collision:?}, {seconds} s: {place}");
        }
        assert_eq!(after(ParticleCollision::Die, 1.1).1, 0.0, "{tracer}");
    }
}

#[test]
fn curves_flipbooks_stretching_rates_and_bursts_follow_a_particles_life() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [32, 32]);
    let mut at = |emitter: ParticleEmitter, seconds: f32| {
        let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
        world.spawn(emitter);
        rig.view.settings.time = 0.0;
        rig.render(&mut world, 1);
        rig.view.settings.time = seconds;
        // The picture is 4 m².
        4.0 * mean(&rig.render(&mut world, 32))
    };
    let square = single(0.5, [1.0; 4], ParticleShading::Glow(1.0));
    let changing = square
        .clone()
        .with(|one| (one.size, one.color) = (LifeCurve::between(0.0, 2.0), LifeCurve::between(Vec4::ONE, Vec4::W)));
    assert_near(at(changing, 5.0), [0.5; 3], 0.02, "curves");
    let pages = Texture::from_fn(16, 16, |x, y| [255 * (x / 8) as u8, 255 * (y / 8) as u8, 255, 255]).unwrap();
    let flipbook = square.clone().with(|one| (one.texture, one.flipbook) = (Some(pages.into()), [2, 2]));
    assert_near(at(flipbook.clone(), 3.0), [0.25, 0.0, 0.25], 0.02, "the second page");
    assert_near(at(flipbook, 6.0), [0.0, 0.25, 0.25], 0.02, "the third page");
    let streak = square.clone().with(|one| (one.speed, one.spread, one.stretch) = ([2.0; 2], 0.0, 0.5));
    assert_near(at(streak, 0.0), [0.75; 3], 0.02, "stretched by a metre");
    let mut steady = square.with(|all| (all.rate, all.prewarm, all.bursts) = (50.0, false, vec![(1.0, 30), (3.0, 99)]));
    steady.burst(7);
    assert_near(at(steady.clone(), 2.01), [0.25 * 137.0; 3], 0.01, "a rate and two bursts");
    assert_near(at(steady, 60.01), [0.25 * 500.0; 3], 0.01, "after a long pause");
}

#[test]
fn each_burst_comes_once() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [32, 32]);
    let mut world = stage(Camera::orthographic(2.0), 3.0 * Vec3::Z, Vec3::ZERO);
    let with_burst = |count: u32| {
        let mut emitter = single(0.5, [1.0; 4], ParticleShading::Glow(1.0)).with(|all| all.bursts.clear());
        emitter.burst(count);
        emitter
    };
    // Each covers a sixteenth of the picture.
    let mut count = |world: &mut World| (16.0 * mean(&rig.render(world, 32)).x).round();
    let emitter = world.spawn(with_burst(3)).id();
    assert_eq!([count(&mut world), count(&mut world)], [3.0; 2]);
    world.get_mut::<ParticleEmitter>(emitter).unwrap().burst(2);
    assert_eq!(count(&mut world), 5.0);
    for total in [8.0, 11.0] {
        world.entity_mut(emitter).insert(with_burst(3));
        assert_eq!(count(&mut world), total, "a new emitter in the old one's place");
    }

    world.entity_mut(emitter).insert(Visibility::Hidden).get_mut::<ParticleEmitter>().unwrap().burst(4);
    assert_eq!(count(&mut world), 0.0);
    world.entity_mut(emitter).remove::<Visibility>().get_mut::<ParticleEmitter>().unwrap().burst(1);
    assert_eq!(count(&mut world), 1.0, "shown again");
    world.entity_mut(emitter).insert(sunlit::bevy_ecs::entity_disabling::Disabled);
    assert_eq!(count(&mut world), 0.0, "disabled");
}

#[test]
fn a_view_whose_time_stands_still_does_not_start_particles_over() {
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [16, 16]);
    let mut world = stage(Camera::orthographic(0.4), 3.0 * Vec3::Z, Vec3::ZERO);
    world.spawn(single(0.5, [1.0; 4], ParticleShading::Glow(1.0)).with(|one| one.bursts = vec![(1.5, 1)]));
    let mut minimap = View::new([16, 16]);
    for seconds in [0.0, 1.0, 2.0] {
        rig.view.settings.time = seconds;
        rig.frame(&mut world);
    }
    rig.renderer.draw(&mut world, &mut minimap).unwrap();
    assert_near(mean(&rig.renderer.read(&mut minimap).unwrap()), Vec3::ONE, 0.02, "in the minimap");
}

#[test]
fn effects_move_as_finely_after_a_month_as_at_the_start() {
    let frames_from = |start: f64| {
        let mut world = stage(Camera::orthographic(2.0), [0.0, 1.0, 3.0], Vec3::ZERO);
        for custom in [CustomMaterial::waves(0.4, 2.0), CustomMaterial::wind(Vec3::X, 0.2)] {
            let sheet = Geometry::grid(1.0, 1.0, [8, 8]);
            spawn(&mut world, sheet, Material::default().with_custom(custom), Transform::IDENTITY);
        }
        world.spawn(ParticleEmitter::sparks());
        let mut rig = Rig::new(Tracer::Compute, Mode::Path, [16, 16]);
        let frames = (-3..3).map(|frame| {
            rig.view.set_time(start + f64::from(frame) / 64.0);
            rig.frame(&mut world)
        });
        frames.collect::<Vec<_>>()
    };
    let (early, late) = (frames_from(0.0), frames_from(30.0 * 86_400.0));
    assert!(difference(&early[4], &early[5]) > 0.01);
    early.iter().zip(&late).for_each(|(early, late)| assert_eq!(early.radiance(), late.radiance()));
}

#[test]
fn the_same_seed_and_steps_give_the_same_picture() {
    let picture = |seed: u32| {
        let mut world = stage(Camera::orthographic(2.0), [0.0, 1.0, 3.0], Vec3::ZERO);
        spawn(&mut world, Geometry::plane(9.0, 9.0), Material::diffuse([0.5; 3]), Transform::from_xyz(0.0, -0.5, 0.0));
        for emitter in [ParticleEmitter::sparks(), ParticleEmitter::smoke(), ParticleEmitter::fire()] {
            world
                .spawn(emitter.with(|emitter| (emitter.seed, emitter.texture) = (seed, Some(plain_texture([255; 4])))));
        }
        let mut rig = Rig::new(Tracer::Compute, Mode::Path, [16, 16]);
        let frames = (0..6).map(|frame| {
            rig.view.settings.time = 0.1 * frame as f32;
            rig.frame(&mut world)
        });
        frames.collect::<Vec<_>>().pop().unwrap()
    };
    let first = picture(1);
    assert_eq!(first.radiance(), picture(1).radiance());
    assert!(difference(&picture(2), &first) > 0.1);
}

#[test]
fn an_additive_surface_adds_its_colour_hides_nothing_and_gives_light() {
    in_every_case(|rig, world, case| {
        let wall = wall(world);
        let glow = Material::diffuse([0.0, 0.8, 0.0])
            .with_texture(TextureSlot::BaseColor, plain_texture([255, 255, 255, 128]));
        let glow = Handle::new(glow.with(|glow| (glow.alpha_mode, glow.double_sided) = (AlphaMode::Add, true)));
        // It is small for its distance, and has an intensity of 0.4 × 0.3².
        let panel = spawn(
            world,
            Geometry::quad(0.3, 0.3),
            glow,
            Transform::from_xyz(0.0, 1.5, 1.5).looking_at(Vec3::ZERO, Vec3::Y),
        );
        assert_near(seen(rig, world), 0.036 / (4.5 * SQRT_2 * PI) * Vec3::Y, 0.06, case);
        world.despawn(wall);
        world.insert_resource(Environment::Constant(Vec3::splat(0.25)));
        world.entity_mut(panel).insert(Transform::IDENTITY);
        assert_near(seen(rig, world), [0.25, 0.65, 0.25], 0.02, case);
    });
}

#[test]
fn a_fade_goes_by_the_distance_of_each_layer_and_leaves_the_sky() {
    for mode in [Mode::Path, Mode::Realtime, Mode::Raster] {
        let mut rig = Rig::new(Tracer::Compute, mode, [4, 4]).with(|settings| settings.bounces = 0);
        let mut world = stage(Camera::orthographic(0.01), [0.0, 0.0, 10.0], Vec3::ZERO);
        let at = |z: f32| Transform::from_xyz(0.0, 0.0, z);
        let wall = spawn(&mut world, Geometry::quad(9.0, 9.0), Material::emissive(Vec3::X), at(0.0));
        let pane = Material::emissive(Vec3::Y).with(|pane| (pane.alpha, pane.alpha_mode) = (0.5, AlphaMode::Blend));
        spawn(&mut world, Geometry::quad(9.0, 9.0), pane, at(7.0));
        for z in [5.0, 8.0] {
            world.spawn((single(0.1, [1.0, 0.0, 0.0, 1.0], ParticleShading::Glow(0.2)), at(z)));
        }
        // From the camera on, a particle, the pane, a particle and the wall have faded by these fractions.
        let expected = |[near, pane, far, wall]: [f32; 4], has_wall: bool| {
            let behind = 0.2 * (1.0 - far) * Vec3::X + if has_wall { Vec3::X.lerp(Vec3::Z, wall) } else { Vec3::ZERO };
            0.2 * (1.0 - near) * Vec3::X + 0.5 * (Vec3::Y.lerp(Vec3::Z, pane) + behind)
        };
        let squared = [0.4f32, 0.6, 1.0, 2.0].map(|depth| 1.0 - (-depth * depth).exp());
        rig.view.settings.fade = Some(Fade::new(Vec3::Z, Falloff::ExponentialSquared { density: 0.2 }));
        assert_near(mean(&rig.render(&mut world, 256)), expected(squared, true), 0.03, mode);

        let linear = [0.0, 0.1, 0.3, 0.8];
        rig.view.settings.fade = Some(Fade::new(Vec3::Z, Falloff::Linear { start: 2.0, end: 12.0 }));
        assert_near(mean(&rig.render(&mut world, 256)), expected(linear, true), 0.03, mode);
        world.despawn(wall);
        assert_near(mean(&rig.render(&mut world, 256)), expected(linear, false), 0.03, mode);

        rig.view.settings.fade = Some(Fade::new(Vec3::Z, Falloff::Linear { start: f32::NAN, end: 1.0 }));
        assert!(rig.renderer.draw(&mut world, &mut rig.view).unwrap_err().to_string().contains("fade"));
    }
}
