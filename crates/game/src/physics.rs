//! Rapier moves the bodies, and their entities follow.

use rapier3d::prelude::{ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle};
use sunlit::Interpolated;
use sunlit::prelude::*;

#[derive(Resource, Default)]
pub struct Physics(pub PhysicsWorld);

/// A body that moves.
#[derive(Component, Clone, Copy)]
#[require(Interpolated)]
pub struct Body(pub RigidBodyHandle);

impl Physics {
    pub fn add_solid(&mut self, center: Vec3, size: Vec3) {
        self.0.insert_collider(cuboid(size).translation(center), None);
    }

    pub fn add_crate(&mut self, center: Vec3, size: Vec3) -> Body {
        Body(self.0.insert(RigidBodyBuilder::dynamic().translation(center), cuboid(size).mass(15.0)).0)
    }

    /// An upright capsule whose origin is at its feet.
    pub fn add_person(&mut self, feet: Vec3) -> Body {
        let capsule = ColliderBuilder::capsule_y(0.55, 0.3).translation(0.85 * Vec3::Y).mass(70.0).friction(0.0);
        Body(self.0.insert(RigidBodyBuilder::dynamic().translation(feet).lock_rotations(), capsule).0)
    }

    /// Makes a person walk at this velocity, and turn towards it.
    pub fn walk(&mut self, body: Body, velocity: Vec3, seconds: f32) {
        let body = &mut self.0.bodies[body.0];
        body.set_linvel(velocity.with_y(body.linvel().y), true);
        if velocity != Vec3::ZERO {
            let facing = Quat::from_rotation_y(velocity.x.atan2(velocity.z));
            body.set_rotation(body.rotation().rotate_towards(facing, 2.5 * velocity.length() * seconds), true);
        }
    }

    pub fn speed(&self, body: Body) -> f32 {
        self.0.bodies[body.0].linvel().length()
    }
}

fn cuboid(size: Vec3) -> ColliderBuilder {
    ColliderBuilder::cuboid(0.5 * size.x, 0.5 * size.y, 0.5 * size.z)
}

pub fn step(time: Res<Time>, mut physics: ResMut<Physics>, mut bodies: Query<(&Body, &mut Transform)>) {
    physics.0.integration_parameters.dt = time.delta();
    physics.0.step();
    for (body, mut transform) in &mut bodies {
        let body = &physics.0.bodies[body.0];
        transform.translation = body.translation();
        transform.rotation = *body.rotation();
    }
}
