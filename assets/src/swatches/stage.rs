//! A small studio. Its lights are broad, so that glass converges, and its floor is chequered, so that refraction shows.

use std::f32::consts::{PI, TAU};

use sunlit::prelude::*;
use sunlit::{AssetError, EnvironmentMap};

use crate::craft::paint::ramp;
use crate::craft::{at, object, shapes};

/// The shape that has the material.
#[derive(Clone, Copy)]
pub(super) enum Subject {
    Ball,
    /// A domed plate that faces the camera, with its tangents running left to right.
    Plate,
    /// Two cards: the front of the left one, and the back of the right one.
    Cards,
}

pub(super) fn build(subject: Subject, material: &Handle<Material>) -> Result<World, AssetError> {
    let mut world = World::new();
    world.insert_resource(Environment::map(soft_boxes()?));
    let checker = CustomMaterial::checker([0.42; 3], [0.2; 3], 0.7);
    world.spawn((
        object(Geometry::plane(40.0, 40.0)?, Material::diffuse(Vec3::ONE).with_custom(checker)),
        at(0.0, -1.0, 0.0),
    ));
    let camera = at(0.0, 2.4, 5.0).looking_at(-0.08 * Vec3::Y, Vec3::Y);
    world.spawn((Camera::perspective(26f32.to_radians()), camera));

    match subject {
        Subject::Ball => {
            world.spawn((Sphere::new(1.0), Materials::new(material.clone())));
        }
        Subject::Plate => {
            let dome = shapes::sheet(64, 64, |uv| {
                let square = Vec2::new(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y);
                square.extend(-0.25 * square.length_squared()) * 0.85
            })?;
            let tipped = Transform::from_rotation(Quat::from_rotation_x(-0.55));
            world.spawn((object(dome.with_generated_tangents(0), material.clone()), tipped));
        }
        Subject::Cards => {
            for (x, turn) in [(-0.52, 0.0), (0.52, PI)] {
                let place = at(x, -0.1, 0.0).with_rotation(Quat::from_rotation_y(turn));
                world.spawn((object(Geometry::quad(0.85, 1.8)?, material.clone()), place));
            }
        }
    }
    Ok(world)
}

/// A key light on the left and a rim light on the right, in a dim room.
fn soft_boxes() -> Result<EnvironmentMap, AssetError> {
    let [width, height] = [512, 256];
    let lamps = [(Vec3::new(-0.5, 0.7, 0.55), 0.27, 14.0), (Vec3::new(0.9, 0.4, -0.25), 0.3, 4.0)];
    let radiance = (0..width * height).map(|index| {
        let around = Vec2::from_angle(TAU * (((index % width) as f32 + 0.5) / width as f32 - 0.5));
        let (sine, cosine) = (PI * ((index / width) as f32 + 0.5) / height as f32).sin_cos();
        let direction = Vec3::new(sine * around.x, cosine, sine * around.y);
        let lit = lamps.map(|(towards, radius, radiance)| {
            radiance * ramp(radius + 0.02, radius, direction.angle_between(towards))
        });
        Vec3::splat(0.25 + 0.25 * cosine.max(0.0) + lit.iter().sum::<f32>())
    });
    EnvironmentMap::new(width, height, radiance.collect())
}
