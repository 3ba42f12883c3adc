//! Brass rings that turn within each other, and planets that circle a glass globe: a hierarchy of transforms.

use std::f32::consts::{FRAC_PI_2, TAU};

use sunlit::AssetError;
use sunlit::prelude::*;

use super::surfaces::{LIMESTONE, Surfaces};
use crate::craft::assembly::Assembly;
use crate::craft::{at, compound, object, shapes};
use crate::motion::Motion;

const RADIUS: f32 = 1.1;
const CENTRE_HEIGHT: f32 = 2.15;

pub(super) fn spawn(world: &mut World, surfaces: &Surfaces) -> Result<(), AssetError> {
    let brass = Material::metal([0.95, 0.66, 0.26], 0.32);
    let stand = compound([(pedestal()?, surfaces.masonry.clone()), (foot()?, brass.clone())]);
    let stand = world.spawn((stand, at(0.0, 0.0, 1.6))).id();

    let brass = Handle::new(brass);
    let upright = Transform::from_rotation(Quat::from_rotation_x(FRAC_PI_2));
    let leaning = |angle: f32| Transform::from_rotation(Quat::from_rotation_z(angle));
    let mut carry = |parent: Entity, motion: (Motion, Transform), rings: Vec<(Geometry, Transform)>| {
        let mut cage = Assembly::default();
        for (ring, place) in &rings {
            cage.add(ring, *place, Vec3::ONE);
        }
        Ok::<_, AssetError>(world.spawn((object(cage.finish()?, brass.clone()), motion, ChildOf(parent))).id())
    };
    let frame = vec![(studded(RADIUS)?, upright), (studded(RADIUS + 0.09)?, Transform::IDENTITY)];
    let frame = carry(stand, Motion::spin(at(0.0, CENTRE_HEIGHT, 0.0), 60.0), frame)?;
    let colure = shapes::band(0.97, 0.035, 0.035)?;
    let arrow = [[0.0, 1.5], [0.055, 1.32], [0.014, 1.34], [0.014, -1.25], [0.04, -1.29], [0.0, -1.35]];
    let heavens = vec![
        (colure.clone(), upright),
        (colure, leaning(FRAC_PI_2)),
        (shapes::band(0.99, 0.015, 0.17)?, Transform::from_rotation(Quat::from_rotation_x(0.5))),
        (shapes::band(0.56, 0.025, 0.025)?, at(0.0, 0.78, 0.0)),
        (shapes::band(0.56, 0.025, 0.025)?, at(0.0, -0.78, 0.0)),
        (shapes::lathe(&arrow, 12)?, Transform::IDENTITY),
    ];
    let heavens = carry(frame, Motion::spin(leaning(-0.45), -24.0), heavens)?;

    let planets = [
        (0.46, 0.075, 7.0, Material::metal([0.95, 0.55, 0.4], 0.2)),
        (0.62, 0.1, 11.0, Material::plastic([0.02, 0.12, 0.55], 0.2)),
        (0.79, 0.11, 17.0, Material::metal([0.92, 0.93, 0.95], 0.0)),
    ];
    let mut bodies =
        vec![(heavens, 0.0, 0.32, Material::glass(1.5).with(|glass| glass.base_color = Vec3::new(0.8, 0.97, 0.97)))];
    for (distance, radius, period, material) in planets {
        let start = Transform::from_rotation(Quat::from_rotation_y(period) * Quat::from_rotation_x(0.3));
        let track = vec![(Geometry::torus(distance, 0.009, 48)?, Transform::IDENTITY)];
        bodies.push((carry(heavens, Motion::spin(start, period), track)?, distance, radius, material));
    }
    for (orbit, distance, radius, material) in bodies {
        world.spawn((Sphere::new(radius), Materials::new(material), at(distance, 0.0, 0.0), ChildOf(orbit)));
    }
    Ok(())
}

/// A broad ring with a bead for each hour.
fn studded(radius: f32) -> Result<Geometry, AssetError> {
    let mut ring = Assembly::default();
    let bead = Geometry::uv_sphere(0.024, 10)?;
    ring.add(&shapes::band(radius, 0.09, 0.045)?, Transform::IDENTITY, Vec3::ONE);
    for hour in 0..24 {
        let (sine, cosine) = (TAU * hour as f32 / 24.0).sin_cos();
        ring.add(&bead, at((radius + 0.01) * sine, 0.0, (radius + 0.01) * cosine), Vec3::ONE);
    }
    ring.finish()
}

fn pedestal() -> Result<Geometry, AssetError> {
    let table = [[0.0, 0.8], [0.44, 0.8], [0.44, 0.73], [0.36, 0.7], [0.26, 0.62]];
    let stem = [[0.22, 0.52], [0.24, 0.42], [0.33, 0.34], [0.44, 0.3]];
    let steps = [[0.44, 0.22], [0.66, 0.22], [0.66, 0.0]];
    let mut pedestal = Assembly::default();
    pedestal.add(&shapes::lathe(&[&table[..], &stem, &steps].concat(), 40)?, Transform::IDENTITY, LIMESTONE);
    pedestal.finish()
}

fn foot() -> Result<Geometry, AssetError> {
    let top = CENTRE_HEIGHT - RADIUS + 0.02;
    shapes::lathe(&[[0.0, top], [0.1, top], [0.05, 0.99], [0.07, 0.92], [0.14, 0.86], [0.28, 0.83], [0.28, 0.8]], 32)
}
