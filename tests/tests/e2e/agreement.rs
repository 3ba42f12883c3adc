//! Tracers and modes draw the same picture.

use sunlit::prelude::*;
use sunlit::{Aov, Picture};
use sunlit_tests::*;

/// A custom material, spheres, a cut-out, a blended pane, a mirrored instance, a back face and an emitter.
fn busy_world() -> World {
    let mut world = stage(Camera::perspective(0.8), [0.3, 2.0, 5.0], [0.0, 0.6, 0.0]);
    world.insert_resource(Environment::Gradient);
    world.spawn((Light::point(30.0).with_size(0.2), Transform::from_xyz(1.0, 4.0, 2.0)));
    let checker = CustomMaterial::checker([0.9, 0.2, 0.2], [0.9; 3], 0.9);
    spawn(
        &mut world,
        Geometry::plane(8.0, 8.0),
        Material::plastic([1.0; 3], 0.6).with_custom(checker),
        Transform::IDENTITY,
    );
    world.spawn((
        Sphere::new(0.5),
        Materials::new(Material::metal([0.9; 3], 0.0)),
        Transform::from_xyz(-1.5, 0.5, 0.0),
    ));
    world.spawn((Sphere::new(0.4), Materials::new(Material::glass(1.5)), Transform::from_xyz(-0.4, 0.4, 1.3)));
    let holes = Texture::from_fn(16, 16, |x, y| [40, 200, 40, if (x / 4 + y / 4) % 2 == 0 { 255 } else { 0 }]).unwrap();
    let fence = Material::default()
        .with_texture(TextureSlot::BaseColor, holes)
        .with(|fence| fence.alpha_mode = AlphaMode::Mask(0.5));
    spawn(&mut world, Geometry::quad(1.5, 1.5), fence, Transform::from_xyz(0.0, 0.8, 0.0));
    let pane = Material::diffuse([0.1, 0.1, 0.9]).with(|pane| (pane.alpha_mode, pane.alpha) = (AlphaMode::Blend, 0.5));
    spawn(&mut world, Geometry::quad(1.0, 1.0), pane, Transform::from_xyz(0.9, 0.6, 1.2));
    let mirrored = Transform::from_xyz(1.6, 0.5, -0.3)
        .with_rotation(Quat::from_rotation_x(0.7))
        .with_scale(Vec3::new(-1.0, 1.5, 1.0));
    spawn(&mut world, Geometry::torus(0.5, 0.2, 16), Material::plastic([0.9, 0.7, 0.1], 0.4), mirrored);
    let facing_away = Transform::from_xyz(-1.0, 1.2, 2.0).with_rotation(Quat::from_rotation_y(3.0));
    spawn(&mut world, Geometry::quad(0.8, 0.8), Material::emissive([2.0; 3]), facing_away);
    world
}

/// Mirrors that show each other, glass, and two blended panes, in front of lit boxes.
fn hall_of_mirrors() -> World {
    let mut world = stage(Camera::perspective(0.8), [0.2, 1.4, 4.5], [0.0, 0.8, 0.0]);
    world.insert_resource(Environment::Gradient);
    world.spawn((Light::point(20.0).with_size(0.1), Transform::from_xyz(0.5, 3.0, 2.0)));
    spawn(&mut world, Geometry::plane(9.0, 9.0), Material::diffuse([0.6; 3]), Transform::IDENTITY);
    for side in [-1.0, 1.0] {
        let angled = Transform::from_xyz(1.2 * side, 1.1, -1.0).with_rotation(Quat::from_rotation_y(-0.7 * side));
        spawn(&mut world, Geometry::quad(2.6, 2.0), Material::metal([0.9; 3], 0.0), angled);
    }
    spawn(
        &mut world,
        Geometry::cuboid([0.6; 3]),
        Material::diffuse([0.8, 0.2, 0.1]),
        Transform::from_xyz(0.0, 0.31, 0.0),
    );
    world.spawn((Sphere::new(0.45), Materials::new(Material::glass(1.5)), Transform::from_xyz(-0.8, 0.5, 1.2)));
    spawn(&mut world, Geometry::cuboid([0.6, 0.9, 0.1]), Material::glass(1.5), Transform::from_xyz(0.1, 0.5, 1.5));
    for (color, place) in [([0.1, 0.2, 0.9], [1.0, 0.6, 1.4]), ([0.1, 0.9, 0.2], [1.2, 0.8, 0.9])] {
        let mut pane = Material::diffuse(color);
        pane.alpha_mode = AlphaMode::Blend;
        pane.alpha = 0.5;
        spawn(&mut world, Geometry::quad(0.9, 0.9), pane, Transform::from_translation(place.into()));
    }
    world
}

/// Tracers differ only where a ray grazes an edge, which may change one of the 8 samples in a pixel or two.
#[track_caller]
fn assert_agree(picture: &Picture, reference: &Picture, what: &str) {
    let summed = difference(picture, reference);
    assert!(summed < 0.001, "{what}: {summed}");
    let brightness = mean(reference).max_element();
    let mut outliers = Vec::new();
    for (index, (got, wanted)) in picture.radiance().iter().zip(reference.radiance()).enumerate() {
        let error = (got - wanted).abs().max_element() / wanted.max_element().max(brightness);
        assert!(error < 0.25, "{what}: pixel {index} is {got}, against {wanted}");
        if error > 0.01 {
            outliers.push(index);
        }
    }
    assert!(outliers.len() <= 2, "{what}: the pixels {outliers:?} differ");
}

#[test]
fn every_mode_draws_the_same_on_every_tracer() {
    let mut world = busy_world();
    for mode in MODES {
        let reference = Rig::new(Tracer::Compute, mode, [45, 31]).render(&mut world, 8);
        for tracer in tracers() {
            let mut rig = Rig::new(tracer, mode, [45, 31]);
            let picture = rig.render(&mut world, 8);
            assert_agree(&picture, &reference, &format!("{mode} on {tracer}"));
            assert_eq!(rig.render(&mut world, 8).radiance(), picture.radiance(), "{mode} on {tracer} does not repeat");
        }
    }
}

#[test]
fn realtime_draws_mirrors_glass_and_blending_the_same_on_every_tracer() {
    let draw = |tracer: Tracer| {
        let mut world = hall_of_mirrors();
        let mut rig = Rig::new(tracer, Mode::Realtime, [45, 31]);
        let still = rig.render(&mut world, 8);
        // A frame in motion reprojects the history, by what the tracer found behind mirrors and glass.
        world.query_filtered::<&mut Transform, With<Camera>>().single_mut(&mut world).unwrap().translation.x += 0.1;
        [still, rig.frame(&mut world)]
    };
    let [still, moved] = draw(Tracer::Compute);
    assert!(difference(&moved, &still) > 0.01, "the camera has not moved");
    for tracer in tracers() {
        let pictures = draw(tracer);
        assert_agree(&pictures[0], &still, &format!("still, on {tracer}"));
        assert_agree(&pictures[1], &moved, &format!("in motion, on {tracer}"));
    }
}

#[test]
fn the_aovs_agree_across_modes() {
    let mut world = busy_world();
    let mut rigs = MODES.map(|mode| Rig::new(Tracer::Compute, mode, [45, 31]));
    for aov in [Aov::Albedo, Aov::Normal, Aov::Position] {
        let [path, reflect, raster] = rigs.each_mut().map(|rig| {
            rig.view.settings.aov = aov;
            rig.render(&mut world, 128)
        });
        assert!(difference(&reflect, &path) < 0.01, "{aov:?}: {}", difference(&reflect, &path));
        assert!(difference(&raster, &reflect) < 0.003, "{aov:?}: {}", difference(&raster, &reflect));
    }
}

#[test]
fn raster_and_reflect_match_one_bounce_of_path_under_punctual_lights() {
    let mut world = stage(Camera::perspective(0.8), [0.5, 2.6, 3.5], [0.0, 0.2, 0.0]);
    spawn(&mut world, Geometry::plane(40.0, 40.0), Material::diffuse([0.6; 3]), Transform::IDENTITY);
    spawn(
        &mut world,
        Geometry::cuboid([1.0; 3]),
        Material::diffuse([0.8, 0.3, 0.2]),
        Transform::from_xyz(0.0, 0.5, 0.0),
    );
    world.spawn((Light::directional(1.0), Transform::default().looking_to(Vec3::new(1.0, -1.0, -0.4), Vec3::Y)));
    world.spawn((Light::point(6.0).with_color([0.3, 0.6, 1.0]).with_range(6.0), Transform::from_xyz(1.5, 2.0, 1.0)));
    world.spawn((Light::spot(12.0, 0.2, 0.5), Transform::from_xyz(-1.0, 3.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    let one_bounce = |mode| Rig::new(Tracer::Compute, mode, [32, 24]).with(|settings| settings.bounces = 1);
    let path = one_bounce(Mode::Path).render(&mut world, 512);
    for mode in [Mode::Reflect, Mode::Raster] {
        let picture = one_bounce(mode).render(&mut world, 64);
        assert!(difference(&picture, &path) < 0.01, "{mode}: {}", difference(&picture, &path));
        assert_near(mean(&picture), mean(&path), 0.002, mode);
    }
}

#[test]
fn a_sphere_that_a_ray_passes_or_stops_short_of_leaves_its_hit_alone() {
    let unseen = Material::default().with(|own| (own.alpha_mode, own.alpha) = (AlphaMode::Blend, 0.0));
    for material in [Material::default(), unseen] {
        let mut world = stage(Camera::perspective(0.9), [0.0, 2.0, 3.0], Vec3::ZERO);
        let material = Handle::new(material);
        // Half sunk, in a mix of orders, so that a tracer meets some of the spheres after the floor.
        for index in 0..9 {
            let place = Transform::from_xyz((index % 3 - 1) as f32, 0.0, (index / 3 - 1) as f32);
            let ball = place.with_translation(place.translation + 0.2 * (index % 4 - 2) as f32 * Vec3::Y);
            world.spawn((Sphere::new(0.45), Materials::new(material.clone()), ball));
            spawn(&mut world, Geometry::plane(1.0, 1.0), Material::default(), place);
        }
        let mut draw =
            |tracer| Rig::new(tracer, Mode::Path, [32, 24]).with(|own| own.aov = Aov::Position).render(&mut world, 1);
        let reference = draw(Tracer::Compute);
        for tracer in tracers() {
            let error = difference(&draw(tracer), &reference);
            assert!(error < 1e-4, "{tracer}: {error}");
        }
    }
}

#[test]
fn samples_give_the_same_bits_in_one_frame_or_in_many() {
    let mut world = busy_world();
    let mut rig = Rig::new(Tracer::Compute, Mode::Path, [20, 12]);
    let gradual = (0..60).map(|_| rig.frame(&mut world)).last().unwrap();
    assert_eq!(rig.view.samples(), 60);
    assert_eq!(rig.render(&mut world, 60).radiance(), gradual.radiance());
    assert_ne!(rig.with(|settings| settings.seed = 1).render(&mut world, 60).radiance(), gradual.radiance());
}
