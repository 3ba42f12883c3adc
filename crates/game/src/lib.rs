//! Lamps Out: take the gem and get back to the hatch. Guards see only what is lit, and lamps can be shot.

mod figure;
mod footprints;
mod guards;
mod hud;
mod impacts;
mod level;
mod physics;
mod player;
mod rules;
mod shooting;
mod views;

use std::path::Path;

pub use footprints::Footprint;
pub use guards::SHADOW_LUX;
pub use level::{Crate, Gem, Lamp, cell};
pub use player::{Player, RADIANS_PER_COUNT};
pub use rules::{Heist, Phase};
use sunlit::prelude::*;

/// The layers of gameplay rays. Scenery is on layer 0.
const SCENERY: Layers = Layers::only(0);
const PEOPLE: Layers = Layers::only(1);

/// What a system returns. Bevy reports a failure.
type Outcome = bevy_ecs::error::Result;

/// Fills the world and the schedule. `shaders` is the folder with the gem's material and the alarm's effect.
pub fn set_up(game: &mut GameLoop, shaders: &Path) -> Result<(), sunlit::Error> {
    #[cfg(feature = "hot-reload")]
    game.world.resource_mut::<Renderer>().watch_shaders(&sunlit::HotReload::materials(shaders))?;
    #[cfg(not(feature = "hot-reload"))]
    eprintln!("Without the `hot-reload` feature, the shaders in {} are left out.", shaders.display());

    game.world.insert_resource(figure::Figure::new()?);
    let impacts = impacts::Impacts::new(&mut game.world)?;
    game.world.insert_resource(impacts);
    views::spawn(&mut game.world);
    level::build(&mut game.world)?;
    game.fixed_schedule.add_systems((player::walk, guards::patrol, physics::step).chain());
    game.schedule.add_systems(
        (
            rules::restart,
            (player::look, player::aim, shooting::shoot, guards::watch).chain().run_if(rules::is_playing),
            (figure::animate, footprints::leave, rules::judge, views::follow, views::options, hud::show).chain(),
        )
            .chain(),
    );
    Ok(())
}
