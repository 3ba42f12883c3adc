//! Where Sunlit cannot run, the game goes on.

use bevy::prelude::*;
use bevy::render::RenderPlugin;
use bevy::render::renderer::initialize_renderer;
use bevy::render::settings::{Backends, WgpuSettings};
use sunlit_bevy::prelude::*;

use crate::rig::*;

#[test]
fn bevy_draws_on_a_device_that_sunlit_cannot_share_and_a_warning_says_why() {
    let mut game = Game::with(|app| {
        let own = bevy::tasks::block_on(initialize_renderer(Backends::all(), None, &WgpuSettings::default()));
        let renderer =
            RenderPlugin { render_creation: own.into(), synchronous_pipeline_compilation: true, ..default() };
        app.add_plugins((headless().set(renderer), SunlitPlugin))
    });
    game.spawn(Rectangle::from_length(2.0), glowing([0.6, 0.0, 0.0]), [0.0; 3]);
    let answer = game.world().resource_mut::<SunlitRays>().cast([SunlitRay::new(Vec3::Z, Vec3::NEG_Z)]);
    assert_near(game.picture().at(0.0, 0.0), [0.6, 0.0, 0.0], 0.02, "Bevy's picture");
    assert_eq!(game.world().resource::<SunlitStatus>().failure(), Some("the game makes Bevy's device itself"));
    assert_eq!(warnings_with("Sunlit is off"), 1);
    assert_eq!(answer.get(), Some(Err("Sunlit is off")));
}

#[test]
fn a_server_without_a_renderer_runs() {
    let _turn = take_turn();
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SunlitPlugin)).finish();
    app.update();
    assert_eq!(app.world().resource::<SunlitStatus>().failure(), Some("Bevy's renderer is not running"));
}
