use bevy_ecs::component::Component;
use bevy_transform::components::Transform;

use crate::removals::report_removal;
use crate::{Handle, Material, Mesh};

/// Draws a mesh at this entity. Entities that share the handle share its memory and its acceleration structure.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(on_remove = report_removal)]
#[require(Transform)]
pub struct MeshInstance(pub Handle<Mesh>);

impl MeshInstance {
    /// Takes a mesh, or a handle to one.
    pub fn new(mesh: impl Into<Handle<Mesh>>) -> Self {
        Self(mesh.into())
    }
}

/// Draws an exact sphere at this entity, unless it also has a [`MeshInstance`]. Uneven scale gives an ellipsoid.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(on_remove = report_removal)]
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
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[component(on_remove = report_removal)]
pub struct Materials(pub Vec<Handle<Material>>);

impl Materials {
    /// One material, or a handle to one, for every geometry.
    pub fn new(material: impl Into<Handle<Material>>) -> Self {
        Self(vec![material.into()])
    }
}

/// Whether an entity and its descendants are drawn and give light. An entity without it is visible.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(on_remove = report_removal)]
#[non_exhaustive]
pub enum Visibility {
    /// Drawn, unless an ancestor is hidden.
    #[default]
    Visible,
    /// Not drawn, and neither are its descendants.
    Hidden,
}
