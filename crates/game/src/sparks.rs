//! Billboards that fly from a hit, and shrink.

use sunlit::AssetError;
use sunlit::prelude::*;

const SECONDS: f32 = 0.8;
/// In radians. Turning by it again and again spreads things evenly.
const GOLDEN_ANGLE: f32 = 2.399_963;

#[derive(Resource, Clone)]
pub struct Sparks {
    mesh: MeshInstance,
    materials: Materials,
}

#[derive(Component)]
pub struct Spark {
    velocity: Vec3,
    age: f32,
}

impl Sparks {
    pub fn new() -> Result<Self, AssetError> {
        let glint = Material::diffuse([1.0, 0.7, 0.3]).with(|glint| glint.unlit = true);
        Ok(Self { mesh: MeshInstance::new(Geometry::quad(0.06, 0.06)?), materials: Materials::new(glint) })
    }

    pub fn burst(self, world: &mut World, position: Vec3, normal: Vec3, count: u8) {
        for index in (0..count).map(f32::from) {
            let aside = Quat::from_axis_angle(normal, GOLDEN_ANGLE * index) * normal.any_orthonormal_vector();
            let spark =
                Spark { velocity: normal + Vec3::Y + 2.5 * (index / f32::from(count)).sqrt() * aside, age: 0.0 };
            let appearance = (
                self.mesh.clone(),
                self.materials.clone(),
                Billboard::FACING.with_roll(index),
                SeenBy::ALL.without_shadows(),
            );
            world.spawn((spark, appearance, Layers::NONE, Transform::from_translation(position)));
        }
    }
}

pub fn fly(mut commands: Commands, time: Res<Time>, mut sparks: Query<(Entity, &mut Spark, &mut Transform)>) {
    for (entity, mut spark, mut transform) in &mut sparks {
        spark.age += time.delta();
        spark.velocity.y -= 9.8 * time.delta();
        transform.translation += time.delta() * spark.velocity;
        transform.scale = Vec3::splat(1.1 - spark.age / SECONDS);
        if spark.age > SECONDS {
            commands.entity(entity).despawn();
        }
    }
}
