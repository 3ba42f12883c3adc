use bevy_ecs::component::Component;
use bevy_transform::components::Transform;

use crate::removals::report_removal;
use crate::{Handle, Material, Mesh};

/// Draws a mesh at this entity. Entities that share the handle share its memory and its acceleration structure.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let cube = MeshInstance::new(Geometry::cuboid(Vec3::ONE)?);
/// for x in [-2.0, 0.0, 2.0] {
///     world.spawn((cube.clone(), Transform::from_xyz(x, 0.0, 0.0)));
/// }
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
pub struct MeshInstance(pub Handle<Mesh>);

impl MeshInstance {
    /// Takes a mesh, or a handle to one.
    pub fn new(mesh: impl Into<Handle<Mesh>>) -> Self {
        Self(mesh.into())
    }
}

/// Draws an exact sphere at this entity, unless it also has a [`MeshInstance`]. Uneven scale gives an ellipsoid.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.spawn((Sphere::new(0.5), Transform::from_xyz(0.0, 0.5, 0.0)));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
#[require(Transform)]
#[non_exhaustive]
pub struct Sphere {
    /// In metres, before the entity's scale.
    pub radius: f32,
}

impl Sphere {
    /// A sphere of this radius.
    pub fn new(radius: f32) -> Self {
        Self { radius }
    }
}

/// The materials of an entity's mesh or sphere, one for each geometry in order.
///
/// The last one covers any geometries that are left. With none, the entity has [`Material::default`].
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// world.spawn((Sphere::new(1.0), Materials::new(Material::glass(1.5))));
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(on_remove = report_removal, summary_tick)]
pub struct Materials(pub Vec<Handle<Material>>);

impl Materials {
    /// One material, or a handle to one, for every geometry.
    pub fn new(material: impl Into<Handle<Material>>) -> Self {
        Self(vec![material.into()])
    }
}

/// Whether an entity and its descendants are drawn and give light. An entity without it is visible.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// # let mut world = World::new();
/// let door = world.spawn(Sphere::new(1.0)).id();
/// world.entity_mut(door).insert(Visibility::Hidden);
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_remove = report_removal, summary_tick)]
#[non_exhaustive]
pub enum Visibility {
    /// Drawn, unless an ancestor is hidden.
    #[default]
    Visible,
    /// Not drawn, and neither are its descendants.
    Hidden,
}
