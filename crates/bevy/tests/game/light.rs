//! Each kind of light, against Bevy's own picture.

use bevy::camera::{Exposure, Hdr};
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::ecs::entity_disabling::Disabled;
use bevy::light::{NotShadowCaster, Skybox};
use bevy::prelude::*;
use bevy::render::render_resource::{
    Extent3d, TextureDimension, TextureFormat, TextureViewDescriptor, TextureViewDimension,
};

use crate::rig::*;

#[track_caller]
fn assert_agree(game: &mut Game, what: &str) {
    let [bevy, sunlit] = game.both_pictures();
    println!("{what}: Bevy {}, Sunlit {}", bevy.mean(), sunlit.mean());
    assert!((0.03..0.9).contains(&bevy.mean().max_element()), "{what}: {}", bevy.mean());
    assert!(sunlit.mean().abs_diff_eq(bevy.mean(), 0.1 * bevy.mean().max_element()), "{what}");
    assert_near(sunlit.at(0.3, 0.2), bevy.at(0.3, 0.2), 0.1, what);
}

/// A face for each of +X, -X, +Y, -Y, +Z and -Z.
fn cubemap(faces: [[u8; 4]; 6]) -> Image {
    let size = Extent3d { width: 8, height: 8, depth_or_array_layers: 6 };
    let bytes = faces.iter().flat_map(|face| face.repeat(64)).collect();
    let mut image = Image::new(size, TextureDimension::D2, bytes, TextureFormat::Rgba8Unorm, default());
    image.texture_view_descriptor =
        Some(TextureViewDescriptor { dimension: Some(TextureViewDimension::Cube), ..default() });
    image
}

#[test]
fn each_kind_of_light_is_as_bright_as_in_bevy() {
    let mut game = Game::new();
    game.spawn(Rectangle::from_length(9.0), Color::linear_rgb(0.8, 0.6, 0.4), [0.0; 3]);
    let above = Transform::from_xyz(0.5, 0.3, 2.0);

    let light = game.world().spawn(sun()).id();
    assert_agree(&mut game, "directional");
    game.camera().insert((Exposure { ev100: 8.7 }, Tonemapping::TonyMcMapface));
    assert_agree(&mut game, "tone mapping in the shader, and exposure");
    game.camera().insert((
        Hdr,
        DistanceFog {
            color: Color::srgb(0.1, 0.3, 0.9),
            falloff: FogFalloff::Exponential { density: 0.2 },
            ..default()
        },
    ));
    assert_agree(&mut game, "Hdr and fog");
    let pane = StandardMaterial { unlit: true, ..Color::linear_rgba(0.9, 0.0, 0.0, 0.8).into() };
    let pane = game.spawn(Rectangle::from_length(9.0), pane, [0.0, 0.0, 3.0]);
    game.world().entity_mut(pane).insert(bevy::light::NotShadowCaster);
    assert_agree(&mut game, "a blended pane in front of most of the fog");
    game.world().despawn(pane);
    game.camera().remove::<(Hdr, DistanceFog)>().insert((Exposure::default(), Tonemapping::None));

    let point = PointLight { intensity: 100_000.0, color: Color::linear_rgb(0.7, 1.0, 0.9), range: 5.0, ..default() };
    game.world().entity_mut(light).remove::<DirectionalLight>().insert((point, above));
    assert_agree(&mut game, "point");
    let spot = SpotLight { intensity: 100_000.0, inner_angle: 0.3, outer_angle: 0.7, ..default() };
    game.world().entity_mut(light).remove::<PointLight>().insert(spot);
    assert_agree(&mut game, "spot");
    game.world().entity_mut(light).insert(Visibility::Hidden);

    game.world().insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() });
    assert_agree(&mut game, "ambient");
    let map = game.world().add_asset(cubemap([[100, 200, 250, 255]; 6]));
    let environment =
        EnvironmentMapLight { diffuse_map: map.clone(), specular_map: map, intensity: 600.0, ..default() };
    game.camera().insert((environment, AmbientLight { brightness: 100.0, ..default() }));
    assert_agree(&mut game, "environment");
}

#[test]
fn a_mirror_shows_the_environment_as_bevy_turns_it_and_the_sky_box_stays_behind() {
    let mut game = Game::new();
    let faces = [
        [200, 0, 0, 255],
        [0, 200, 0, 255],
        [0, 0, 200, 255],
        [200, 200, 0, 255],
        [0, 200, 200, 255],
        [200, 0, 200, 255],
    ];
    let map = game.world().add_asset(cubemap(faces));
    game.spawn(
        Rectangle::from_length(1.0),
        StandardMaterial { metallic: 1.0, perceptual_roughness: 0.0, ..default() },
        [0.0; 3],
    );
    game.camera().insert(Skybox { image: Some(map.clone()), brightness: 500.0, ..default() });
    for rotation in
        [Quat::IDENTITY, Quat::from_rotation_y(1.5), Quat::from_rotation_y(3.0) * Quat::from_rotation_x(1.5)]
    {
        let (diffuse_map, specular_map) = (map.clone(), map.clone());
        game.camera().insert(EnvironmentMapLight {
            diffuse_map,
            specular_map,
            intensity: 1000.0,
            rotation,
            ..default()
        });
        let [bevy, sunlit] = game.both_pictures();
        assert!(bevy.at(0.0, 0.0).max_element() > 0.5);
        assert_near(sunlit.at(0.0, 0.0), bevy.at(0.0, 0.0), 0.1, "in the mirror");
        assert_near(sunlit.at(0.7, 0.7), [0.0, 0.39, 0.39], 0.02, "the sky box");
    }
}

#[test]
fn shadows_fall_but_not_from_a_lamps_bulb_or_a_mesh_that_casts_none() {
    let mut game = Game::new();
    game.spawn(Rectangle::from_length(9.0), matte(Vec3::ONE), [0.0; 3]);
    let sun = game.world().spawn(sun()).id();
    // Out of the camera's sight, it shades the origin.
    let roof = game.spawn(Cuboid::from_length(1.0), matte(Vec3::ZERO), [3.0, 0.0, 3.0]);
    let child = game.spawn(Cuboid::from_length(1.0), matte(Vec3::ZERO), [0.0, 1.3, 0.0]);
    game.world().entity_mut(roof).add_child(child);
    assert_near(game.picture().at(0.0, 0.0), [0.0; 3], 0.1, "in the shade");
    game.world().entity_mut(roof).insert(NotShadowCaster);
    let picture = game.picture();
    assert_near(picture.at(0.0, 0.0), [0.5; 3], 0.03, "NotShadowCaster");
    assert_near(picture.at(0.0, 0.65), [0.0; 3], 0.1, "its child");
    game.world().despawn(sun);

    let lamp = PointLight { intensity: 500_000.0, range: 100.0, ..default() };
    game.world().entity_mut(roof).remove::<NotShadowCaster>().with_child(lamp);
    let wanted = 500.0 / (4.0 * std::f32::consts::PI.powi(2) * 18.0 * 2f32.sqrt());
    assert_near(game.picture().at(0.0, 0.0), [wanted; 3], 0.06, "a lamp in its bulb");

    let lamp = *game.world().get::<Children>(roof).unwrap().last().unwrap();
    let sun = game.world().spawn(crate::rig::sun()).id();
    game.world().despawn(lamp);
    assert_near(game.picture().at(0.0, 0.0), [0.0; 3], 0.1, "a bulb whose lamp is gone");
    game.world().entity_mut(roof).insert(Disabled);
    assert_near(game.picture().at(0.0, 0.0), [0.5; 3], 0.03, "disabled");
    game.world().entity_mut(roof).remove::<Disabled>();
    assert_near(game.picture().at(0.0, 0.0), [0.0; 3], 0.1, "enabled");
    game.world().despawn(sun);

    game.world().despawn(roof);
    let panel = RectLight { intensity: 30_000.0, width: 0.2, height: 0.3, ..default() };
    game.world().spawn((panel, Transform::from_xyz(0.0, 0.0, 3.0)));
    assert_near(game.picture().at(0.0, 0.0), [30.0 / (9.0 * std::f32::consts::PI.powi(2)); 3], 0.08, "a RectLight");
}
