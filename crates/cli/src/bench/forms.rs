//! The same triangles, as other exporters would save them.

use anyhow::Result;
use sunlit::glam::Affine3A;
use sunlit::prelude::*;

/// No wall of a level lies along an axis after this.
const TURN_DEGREES: f32 = 35.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Each geometry is an entity.
    Split,
    /// One mesh, with every transform applied.
    Merged,
    /// The same with its vertices turned, and its entity turned back.
    Turned,
}

impl Form {
    pub const ALL: [(&str, Self); 3] = [("split", Self::Split), ("merged", Self::Merged), ("turned", Self::Turned)];

    /// Replaces the meshes of a clay world, which has one material.
    pub fn apply(self, world: &mut World) -> Result<()> {
        let turn = Quat::from_rotation_y(if self == Self::Turned { TURN_DEGREES.to_radians() } else { 0.0 });
        let (mut geometries, mut entities, mut clay) = (Vec::new(), Vec::new(), None);
        for (entity, mesh, materials) in world.query::<(Entity, &MeshInstance, &Materials)>().iter(world) {
            for geometry in &mesh.0.get().geometries {
                geometries
                    .push(geometry.clone().transformed(Affine3A::from_quat(turn) * world_from_object(world, entity))?);
            }
            entities.push(entity);
            clay = Some(materials.clone());
        }
        for entity in entities {
            world.entity_mut(entity).remove::<MeshInstance>();
        }
        let meshes = match self {
            Self::Split => geometries.into_iter().map(Mesh::from).collect(),
            _ => vec![Mesh::new(geometries)],
        };
        for (mesh, clay) in meshes.into_iter().zip(clay.into_iter().cycle()) {
            world.spawn((MeshInstance::new(mesh), clay, Transform::from_rotation(turn.inverse())));
        }
        Ok(())
    }
}

fn world_from_object(world: &World, entity: Entity) -> Affine3A {
    let own = world.get::<Transform>(entity).map_or(Affine3A::IDENTITY, Transform::compute_affine);
    world.get::<ChildOf>(entity).map_or(own, |child_of| world_from_object(world, child_of.parent()) * own)
}
