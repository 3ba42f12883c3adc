use std::collections::BTreeSet;

use crate::{Bounds, Geometry};

/// A shape made of geometries, each of which takes one material.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let wheel = Mesh::new([Geometry::torus(0.3, 0.1, 32)?, Geometry::cylinder(0.22, 0.05, 32)?]);
/// let rubber_and_steel = Materials(vec![Material::diffuse([0.02; 3]).into(), Material::metal([0.8; 3], 0.3).into()]);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// For messages and graphics debuggers.
    pub name: String,
    /// The parts, in the order of an entity's [`Materials`](crate::Materials).
    pub geometries: Vec<Geometry>,
}

impl Mesh {
    /// A mesh of these geometries.
    pub fn new(geometries: impl IntoIterator<Item = Geometry>) -> Self {
        Self { name: String::new(), geometries: geometries.into_iter().collect() }
    }

    /// The box around every geometry.
    pub fn bounds(&self) -> Bounds {
        self.geometries.iter().map(Geometry::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The triangles of every geometry.
    pub fn triangle_count(&self) -> usize {
        self.geometries.iter().map(|geometry| geometry.triangles().len()).sum()
    }

    /// Renumbers its joints so that only joint 0 and those with a weight are left. Returns the old number of each.
    #[doc(hidden)]
    pub fn drop_unused_joints(&mut self) -> Vec<u16> {
        let mut used = BTreeSet::from([0]);
        used.extend(self.geometries.iter().flat_map(Geometry::weighted_joints));
        let used = Vec::from_iter(used);
        for geometry in &mut self.geometries {
            geometry.renumber_joints(|joint| used.binary_search(&joint).unwrap_or(0) as u16);
        }
        used
    }
}

impl From<Geometry> for Mesh {
    fn from(geometry: Geometry) -> Self {
        Self::new([geometry])
    }
}

impl From<Geometry> for crate::Handle<Mesh> {
    fn from(geometry: Geometry) -> Self {
        Self::new(geometry.into())
    }
}
