//! Projections, viewports, layers and targets.

use bevy::camera::visibility::RenderLayers;
use bevy::camera::{RenderTarget, ScalingMode, SubCameraView, Viewport};
use bevy::core_pipeline::prepass::{DepthPrepass, MotionVectorPrepass};
use bevy::prelude::*;
use bevy::render::render_resource::Extent3d;
use sunlit_bevy::prelude::*;

use crate::rig::*;

#[track_caller]
fn assert_same_place(game: &mut Game, what: &str) {
    let [bevy, sunlit] = game.both_pictures();
    let difference: Vec3 = bevy.pixels().zip(sunlit.pixels()).map(|(first, second)| (first - second).abs()).sum();
    let total: Vec3 = bevy.pixels().sum();
    assert!(total.x > 5.0 && difference.element_sum() < 0.1 * total.element_sum(), "{what}: {difference} of {total}");
}

#[test]
fn projections_targets_and_modes_put_things_where_bevy_does() {
    let mut game = Game::new();
    game.spawn(Rectangle::new(1.5, 1.0), glowing([0.8, 0.2, 0.0]), [0.5, 0.7, 0.0]);
    game.spawn(Rectangle::new(1.0, 1.0), StandardMaterial { unlit: true, ..matte([0.0, 0.3, 0.9]) }, [0.0, 0.0, 0.3]);
    game.camera().insert(bevy::camera::Exposure::INDOOR);
    assert_same_place(&mut game, "perspective");
    let target = game.target.clone();
    game.world().resource_mut::<Assets<Image>>().get_mut(&target).unwrap().resize(Extent3d {
        width: 45,
        height: 27,
        ..default()
    });
    game.camera().insert((Msaa::Off, DepthPrepass, MotionVectorPrepass));
    assert_same_place(&mut game, "resized, with a prepass");

    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 3.0 };
    let flat = OrthographicProjection {
        scaling_mode,
        near: -10.0,
        viewport_origin: Vec2::new(0.3, 0.4),
        ..OrthographicProjection::default_3d()
    };
    game.camera().insert((Projection::Orthographic(flat), Transform::from_xyz(0.0, 0.0, -2.0)));
    for mode in [SunlitMode::Raster, SunlitMode::Reflect, SunlitMode::Path] {
        game.camera().insert(SunlitCamera { mode, ..default() });
        assert_same_place(&mut game, &format!("orthographic, {mode}"));
    }
    assert_eq!(warnings_with("Bevy draws"), 0);

    let part = SubCameraView { full_size: UVec2::new(90, 54), offset: Vec2::new(40.0, 10.0), size: UVec2::new(45, 27) };
    game.camera().insert(camera()).get_mut::<Camera>().unwrap().sub_camera_view = Some(part);
    assert_same_place(&mut game, "off centre");
    assert_eq!(warnings_with("off centre"), 1);
}

#[test]
fn each_viewport_has_its_own_layers_and_renderer() {
    let mut game = Game::new();
    let quarter = |x: u32, y: u32, order: isize| {
        let viewport = Viewport {
            physical_position: UVec2::new(x, y) * SIDE / 2,
            physical_size: UVec2::splat(SIDE / 2),
            ..default()
        };
        Camera {
            viewport: Some(viewport),
            order,
            clear_color: if order == 0 { default() } else { ClearColorConfig::None },
            ..default()
        }
    };
    let target = RenderTarget::from(game.target.clone());
    game.camera().insert(quarter(0, 0, 0));
    game.world().spawn((camera(), target.clone(), quarter(1, 0, 1), RenderLayers::layer(1)));
    game.world().spawn((camera(), target, quarter(1, 1, 2))).remove::<SunlitCamera>();

    game.world().spawn(sun());
    game.spawn(Rectangle::from_length(9.0), matte(Vec3::ONE), [0.0; 3]);
    game.spawn(Cuboid::from_length(1.5), matte(Vec3::ZERO), [3.0, 0.0, 3.0]);
    for (layer, color, place) in [(1, [0.0, 0.0, 0.7], [0.0, 0.0, -1.0]), (2, [0.7, 0.0, 0.0], [0.0, 0.0, 0.5])] {
        let square = game.spawn(Rectangle::from_length(3.0), glowing(color), place);
        game.world().entity_mut(square).insert(RenderLayers::layer(layer));
    }
    let picture = game.picture();
    assert_near(picture.at(-0.5, 0.5), [0.0; 3], 0.1, "Sunlit's shadow");
    assert_near(picture.at(-0.5, 0.82), [0.5; 3], 0.05, "beside it, where an unseen layer casts none");
    assert_near(picture.at(0.5, 0.5), [0.0, 0.0, 0.7], 0.04, "another layer");
    assert_near(picture.at(0.5, -0.5), [0.5; 3], 0.1, "Bevy's camera, without shadow maps");
    assert_near(picture.at(-0.5, -0.5), [0.0; 3], 0.02, "no camera");
}
