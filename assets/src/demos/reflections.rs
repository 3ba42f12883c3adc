//! Two mirrors that face each other repeat a few objects into the distance.

use std::f32::consts::{FRAC_PI_2, PI};

use sunlit::prelude::*;
use sunlit::{Error, Exposure, Settings};

use crate::craft::assembly::Assembly;
use crate::craft::{at, compound, object};
use crate::motion::Motion;
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "reflections",
    about: "Facing mirrors, 32 bounces deep and free of noise",
    tracer: Some(Tracer::Pipeline),
    configure,
    spawn,
};

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Reflect;
    settings.bounces = 32;
    settings.samples_per_frame = 4;
    settings.exposure = Exposure::Manual(-1.0);
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Sky(Sky::with_sun(Vec3::new(0.6, 0.75, 0.2).normalize())));
    let tiles = CustomMaterial::checker([0.7, 0.66, 0.58], [0.1, 0.12, 0.15], 0.75);
    world.spawn(object(Geometry::plane(400.0, 400.0)?, Material::diffuse(Vec3::ONE).with_custom(tiles)));

    let mut frame = Assembly::default();
    frame.block([-3.15, 3.6, -0.1], [3.15, 3.75, 0.06], Vec3::ONE);
    frame.block([-3.0, 0.0, -0.1], [3.0, 0.1, 0.06], Vec3::ONE);
    frame.block([-3.0, 0.1, -0.1], [3.0, 3.6, -0.01], Vec3::ONE);
    for left in [-3.15, 3.0] {
        frame.block([left, 0.0, -0.1], [left + 0.15, 3.6, 0.06], Vec3::ONE);
    }
    let mirror = compound([
        (
            Geometry::quad(6.0, 3.6)?.transformed(at(0.0, 1.8, 0.0).compute_affine())?,
            Material::metal([0.88, 0.93, 0.92], 0.0),
        ),
        (frame.finish()?, Material::plastic([0.6, 0.3, 0.06], 0.4)),
    ]);
    world.spawn((mirror.clone(), at(0.0, 0.0, -3.0)));
    world.spawn((mirror, at(0.0, 0.0, 3.0).with_rotation(Quat::from_rotation_y(PI))));

    let turntable = object(Geometry::cylinder(1.3, 0.16, 96)?, Material::diffuse([0.75; 3]));
    let turntable = world.spawn((turntable, Motion::spin(at(-0.5, 0.08, -1.0), 24.0))).id();
    let balls = [
        (0.4, 0.75, 0.1, Material::plastic([0.75, 0.04, 0.03], 0.05)),
        (0.35, -0.45, 0.7, Material::glass(1.5)),
        (0.3, -0.55, -0.65, Material::metal([0.95, 0.7, 0.3], 0.0)),
    ];
    for (radius, x, z, material) in balls {
        world.spawn((Sphere::new(radius), Materials::new(material), at(x, 0.08 + radius, z), ChildOf(turntable)));
    }
    let ring = object(Geometry::torus(0.42, 0.12, 64)?, Material::plastic([0.02, 0.25, 0.7], 0.3));
    world.spawn((ring, at(0.0, 1.3, 0.0).with_rotation(Quat::from_rotation_x(FRAC_PI_2)), ChildOf(turntable)));
    Ok(Viewpoint { eye: Vec3::new(1.9, 1.7, 2.7), target: Vec3::new(0.1, 1.1, -1.5), fov: 52.0 })
}
