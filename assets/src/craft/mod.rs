//! Tools for making meshes and textures by code.

pub(crate) mod assembly;
pub(crate) mod foliage;
pub(crate) mod noise;
pub(crate) mod paint;
pub(crate) mod shapes;

use sunlit::prelude::*;

/// The components that draw a mesh in one material.
pub(crate) fn object(
    mesh: impl Into<Handle<Mesh>>,
    material: impl Into<Handle<Material>>,
) -> (MeshInstance, Materials) {
    (MeshInstance::new(mesh), Materials::new(material))
}

/// The components that draw one mesh of several geometries, each in its own material.
pub(crate) fn compound(parts: impl IntoIterator<Item = (Geometry, Material)>) -> (MeshInstance, Materials) {
    let (geometries, materials): (Vec<_>, _) =
        parts.into_iter().map(|(geometry, material)| (geometry, Handle::new(material))).unzip();
    (MeshInstance::new(Mesh::new(geometries)), Materials(materials))
}

/// A translation.
pub(crate) fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::from_xyz(x, y, z)
}
