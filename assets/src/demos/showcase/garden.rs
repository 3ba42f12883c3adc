//! Everything that grows on land.

use sunlit::AssetError;
use sunlit::prelude::*;

use super::arcade::{EAVES, far_bay, right_bay};
use super::surfaces::Surfaces;
use crate::craft::assembly::Assembly;
use crate::craft::foliage::{self, Foliage, GREENS, Shades};
use crate::craft::noise::Random;
use crate::craft::{at, compound, shapes};

const BLOSSOM: Shades = [Vec3::new(0.5, 0.04, 0.14), Vec3::new(0.88, 0.2, 0.38)];

pub(super) fn spawn(world: &mut World, surfaces: &Surfaces) -> Result<(), AssetError> {
    let planted = |x: f32, z: f32, scale: f32| {
        at(x, 0.0, z).with_scale(Vec3::splat(scale)).with_rotation(Quat::from_rotation_y(3.0 * x + z))
    };
    let pot = compound([(pot()?, surfaces.masonry.clone())]);
    let orange_tree = foliage::tree(1, 45)?;
    for (x, z, scale) in [(-4.3, -1.6, 1.15), (4.3, 2.9, 1.0), (4.7, -4.6, 0.9)] {
        world.spawn((pot.clone(), planted(x, z, scale)));
        world.spawn((orange_tree.clone(), planted(x, z, scale)));
    }
    // These stand out of view, between the sun and the courtyard, for their shadows.
    for (x, z, scale) in [(-6.5, 9.0, 1.6), (-8.0, 3.2, 1.3)] {
        world.spawn((orange_tree.clone(), planted(x, z, scale)));
    }

    let flowers = flowers()?;
    for (x, z, scale) in [(2.9, 0.2, 0.6), (2.9, -2.6, 0.55), (-1.3, -5.7, 0.75), (5.7, -1.2, 0.7), (2.9, 3.2, 0.5)] {
        world.spawn((pot.clone(), planted(x, z, scale)));
        world.spawn((flowers.clone(), planted(x, z, scale)));
    }

    let cypress = foliage::cypress()?;
    for (x, z, scale) in
        [(-4.6, -13.0, 1.0), (-2.9, -14.5, 0.9), (13.0, -8.0, 1.0), (13.5, -5.6, 0.85), (14.5, -10.5, 0.9)]
    {
        world.spawn((cypress.clone(), planted(x, z, scale)));
    }

    let climber = climber()?;
    for bay in [far_bay(2), right_bay(2)] {
        world.spawn((climber.clone(), bay * at(-1.3, 0.0, 0.45)));
    }
    Ok(())
}

fn pot() -> Result<Geometry, AssetError> {
    let rim = [[0.36, 0.62], [0.37, 0.72], [0.44, 0.72], [0.45, 0.65], [0.4, 0.63]];
    let belly = [[0.43, 0.48], [0.41, 0.32], [0.34, 0.15], [0.25, 0.04], [0.28, 0.0]];
    let mut pot = Assembly::default();
    pot.add(&shapes::lathe(&[rim, belly].concat(), 28)?, Transform::IDENTITY, Vec3::new(0.58, 0.23, 0.1));
    pot.add(&Geometry::cylinder(0.37, 0.04, 16)?, at(0.0, 0.63, 0.0), Vec3::new(0.06, 0.04, 0.03));
    pot.finish()
}

fn flowers() -> Result<(MeshInstance, Materials), AssetError> {
    let mut bush = Foliage::new(0.2, 4)?;
    let mut random = Random(9);
    bush.clump(Vec3::Y * 0.98, 0.52, 420, GREENS);
    for _ in 0..26 {
        let outward = random.direction();
        let head = Vec3::Y * 0.98 + 0.52 * outward.with_y(outward.y.abs());
        bush.clump(head, 0.05, 8, [Vec3::new(0.7, 0.02, 0.02), Vec3::new(0.95, 0.12, 0.06)]);
    }
    Ok(compound([bush.finish()?]))
}

/// A bougainvillea that winds up a column, spreads along the eaves and trails from them.
fn climber() -> Result<(MeshInstance, Materials), AssetError> {
    let mut vine = Foliage::new(0.17, 6)?;
    let mut random = Random(2);
    for step in 0..30 {
        let height = EAVES * step as f32 / 30.0;
        let winding = Vec3::new(0.15 * (3.0 * height).sin(), height, -0.22);
        vine.clump(winding, 0.1 + 0.04 * height, 8 + step, GREENS);
    }
    for _ in 0..42 {
        let x = random.between(-1.0, 1.0) + random.between(-1.3, 1.3);
        let strand = (random.between(2.0, 9.0) * (1.0 - x.abs() / 2.8)) as u32;
        let top = Vec3::new(x, EAVES + random.between(0.0, 0.35), random.between(0.0, 0.25));
        for step in 0..=strand {
            let shades = if random.between(0.0, 1.0) < 0.68 { BLOSSOM } else { GREENS };
            let radius = 0.3 / (1.0 + 0.4 * step as f32);
            vine.clump(top - Vec3::Y * 0.2 * step as f32, radius, (150.0 * radius) as u32, shades);
        }
    }
    Ok(compound([vine.finish()?]))
}
