//! The demos' scenes, all made by code.
//!
//! Internal to Sunlit. It uses only the public API.

use sunlit::prelude::*;
use sunlit::{Error, Settings};

/// Where a demo's camera starts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewpoint {
    /// The camera's position.
    pub eye: Vec3,
    /// What it looks at, and orbits around.
    pub target: Vec3,
    /// The vertical field of view, in degrees.
    pub fov: f32,
}

/// A scene that comes with Sunlit.
pub struct Demo {
    /// As the command line takes it.
    pub name: &'static str,
    /// One line on what it shows.
    pub about: &'static str,
    /// The tracer that it starts on, where the device has it.
    pub tracer: Option<Tracer>,
    /// Sets its mode and whatever else it needs.
    pub configure: fn(&mut Settings),
    /// Spawns everything but the camera.
    pub spawn: fn(&mut World) -> Result<Viewpoint, Error>,
}

/// Every demo. The first is the default.
pub const DEMOS: &[Demo] = &[Demo {
    name: "showcase",
    about: "",
    tracer: None,
    configure: |_| {},
    spawn: |world| {
        world.insert_resource(Environment::Sky(Sky::default()));
        world.spawn((
            MeshInstance::new(Geometry::plane(20.0, 20.0)?),
            Materials::new(Material::diffuse([0.8; 3]).with_custom(CustomMaterial::checker([1.0; 3], [0.2; 3], 1.0))),
        ));
        world.spawn((Sphere::new(1.0), Materials::new(Material::glass(1.5)), Transform::from_xyz(0.0, 1.0, 0.0)));
        world.spawn((
            MeshInstance::new(Geometry::torus(0.8, 0.3, 48)?),
            Materials::new(Material::metal([0.9, 0.6, 0.2], 0.1)),
            Transform::from_xyz(2.2, 0.3, 0.0),
        ));
        Ok(Viewpoint { eye: Vec3::new(0.0, 2.0, 6.0), target: Vec3::Y, fov: 45.0 })
    },
}];

/// Poses whatever moves in a demo's world as it is at this time.
pub fn animate(_world: &mut World, _seconds: f32) {}
