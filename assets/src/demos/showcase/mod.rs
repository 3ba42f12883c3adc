//! A courtyard late in the afternoon: two arcades, a pool, a garden and a turning armillary sphere.

mod arcade;
mod armillary;
mod garden;
mod hangings;
mod pool;
mod surfaces;
mod tower;

use sunlit::prelude::*;
use sunlit::{Error, Exposure, Settings, ToneMap};

use self::surfaces::Surfaces;
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "showcase",
    about: "A sunlit courtyard with a turning armillary sphere, path-traced",
    tracer: None,
    configure,
    spawn,
};

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Path;
    settings.samples_per_frame = 8;
    settings.bounces = 6;
    settings.tone_map = ToneMap::Neutral;
    settings.exposure = Exposure::Manual(-0.3);
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    let mut sky = Sky::with_sun(Vec3::new(-0.78, 0.4, 0.48).normalize());
    // No bounce can hit a sun without a size, so the water and the glass throw no fireflies.
    sky.sun_size = 0.0;
    world.insert_resource(Environment::Sky(sky));

    let surfaces = Surfaces::new()?;
    arcade::spawn(world, &surfaces)?;
    tower::spawn(world, &surfaces)?;
    hangings::spawn(world)?;
    pool::spawn(world, &surfaces)?;
    garden::spawn(world, &surfaces)?;
    armillary::spawn(world, &surfaces)?;
    Ok(Viewpoint { eye: Vec3::new(-2.2, 1.05, 7.0), target: Vec3::new(0.9, 1.75, -0.5), fov: 48.0 })
}
