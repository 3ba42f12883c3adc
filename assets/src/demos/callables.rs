//! One mesh, so one acceleration structure, whose three geometries each run their own custom material.

use std::f32::consts::FRAC_PI_2;

use sunlit::prelude::*;
use sunlit::{Error, Exposure, Settings};

use crate::craft::{at, compound, object};
use crate::motion::Motion;
use crate::{Demo, Viewpoint};

pub(super) const DEMO: Demo = Demo {
    name: "callables",
    about: "Three geometries of one mesh, each with its own callable shader",
    tracer: Some(Tracer::Pipeline),
    configure,
    spawn,
};

fn configure(settings: &mut Settings) {
    settings.mode = Mode::Reflect;
    settings.samples_per_frame = 4;
    settings.exposure = Exposure::Manual(-0.7);
}

fn spawn(world: &mut World) -> Result<Viewpoint, Error> {
    world.insert_resource(Environment::Sky(Sky::with_sun(Vec3::new(-0.5, 0.65, 0.55).normalize())));
    // The floor is polished, to show that the shaders also run in reflections.
    let floor = Material::metal([0.25, 0.26, 0.28], 0.0).with(|floor| floor.metallic = 0.7);
    world.spawn(object(Geometry::plane(2000.0, 2000.0)?, floor));

    let cream = [0.85, 0.8, 0.7];
    let shaded = |custom: CustomMaterial| Material::plastic(Vec3::ONE, 0.35).with_custom(custom);
    let standing = at(2.2, 0.86, 0.0).with_rotation(Quat::from_rotation_x(FRAC_PI_2));
    let trio = compound([
        (
            Geometry::cuboid([1.4; 3])?.transformed(at(-2.1, 0.7, 0.0).compute_affine())?,
            shaded(CustomMaterial::checker(cream, [0.02, 0.12, 0.5], 0.35)),
        ),
        (
            Geometry::uv_sphere(0.85, 96)?.transformed(at(0.0, 0.85, 0.0).compute_affine())?,
            shaded(CustomMaterial::stripes(cream, [0.7, 0.04, 0.03], [0.08, 0.16, 0.0])),
        ),
        (
            Geometry::torus(0.6, 0.26, 96)?.transformed(standing.compute_affine())?,
            shaded(CustomMaterial::solid([0.9, 0.5, 0.03])),
        ),
    ]);
    world.spawn((trio, Motion::swing(Transform::IDENTITY, 14.0, 0.5)));
    Ok(Viewpoint { eye: Vec3::new(1.0, 2.4, 7.2), target: Vec3::new(0.0, 0.45, 0.0), fov: 34.0 })
}
