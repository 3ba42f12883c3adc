//! Wooded hills: a few kinds of tree with cut-out leaves, instanced so densely that their crowns overlap.

use std::f32::consts::TAU;

use sunlit::prelude::*;
use sunlit::{AssetError, Error, Exposure, Fog, Settings};

use crate::craft::noise::{self, Random};
use crate::craft::{foliage, object, shapes};
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "forest",
    about: "12,000 overlapping trees with cut-out leaves, in fog",
    tracer: None,
    configure,
    spawn,
};

const TREES: usize = 12_000;
/// Of the square that they stand in, in metres.
const SIDE: f32 = 420.0;

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Realtime;
    settings.exposure = Exposure::Manual(0.0);
    settings.fog = Some(Fog::new([0.62, 0.6, 0.55], 260.0).thinning_above(0.0, 14.0));
}

fn ground(uv: Vec2) -> Vec3 {
    Vec3::new(SIDE * (uv.x - 0.5), 34.0 * noise::smooth(uv, 5), SIDE * (uv.y - 0.5))
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Sky(Sky::with_sun(Vec3::new(-0.8, 0.38, -0.25).normalize())));
    world.spawn(object(shapes::sheet(96, 96, ground)?, Material::diffuse([0.07, 0.07, 0.03])));
    let broadleaves: Vec<_> = (1..=3).map(|seed| foliage::tree(seed, 0)).collect::<Result<_, AssetError>>()?;
    let cypress = foliage::cypress()?;
    let mut random = Random(11);
    for index in 0..TREES {
        let uv = Vec2::new(random.between(0.0, 1.0), random.between(0.0, 1.0));
        let (tree, size) = if index % 5 == 0 { (&cypress, 1.1) } else { (&broadleaves[index % 3], 2.6) };
        let turn = Quat::from_rotation_y(random.between(0.0, TAU));
        let place =
            Transform { translation: ground(uv), rotation: turn, scale: Vec3::splat(size * random.between(0.7, 1.3)) };
        world.spawn((tree.clone(), place));
    }
    let eye = ground(Vec2::new(0.5, 0.85)) + 19.0 * Vec3::Y;
    Ok(Viewpoint { eye, target: eye + Vec3::new(0.0, -14.0, -80.0), fov: 45.0 })
}
