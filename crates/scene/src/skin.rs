use std::sync::Arc;

use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity;
use glam::Affine3A;

use crate::removals::report_removal;

/// Bends this entity's mesh with a skeleton. Entities that share a mesh each have their own pose.
///
/// As in glTF, the joints alone place the vertices: this entity's own transform is ignored. To move a character, move
/// an ancestor of its joints.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let bone = world.spawn(Transform::IDENTITY).id();
/// let flag = Geometry::quad(1.0, 1.0)?.with_joints(vec![[0; 4]; 4], vec![Vec4::X; 4])?;
/// world.spawn((MeshInstance::new(flag), Skin::new([bone], [glam::Affine3A::IDENTITY])));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_remove = report_removal)]
#[non_exhaustive]
pub struct Skin {
    /// The entities that a [`JointSet`](crate::JointSet)'s indices stand for.
    #[entities]
    pub joints: Vec<Entity>,
    /// For each joint, from the mesh's space to the joint's own in the bind pose. A missing one is the identity.
    pub inverse_binds: Arc<[Affine3A]>,
}

impl Skin {
    /// A skin of these joints.
    pub fn new(joints: impl IntoIterator<Item = Entity>, inverse_binds: impl Into<Arc<[Affine3A]>>) -> Self {
        Self { joints: joints.into_iter().collect(), inverse_binds: inverse_binds.into() }
    }
}

/// How much of each [`MorphTarget`](crate::MorphTarget) this entity's mesh shows. Missing weights are 0.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// # let face = Geometry::quad(1.0, 1.0)?.with_morph_target(MorphTarget::new(vec![Vec3::Z; 4]))?;
/// world.spawn((MeshInstance::new(face), MorphWeights(vec![0.5])));
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(on_remove = report_removal)]
pub struct MorphWeights(pub Vec<f32>);
