//! Morph targets, as they are given and as they are stored.

use std::sync::OnceLock;

use glam::Vec3;

/// A blend shape: what is added to each vertex at a weight of 1. Each list has one delta for each vertex, or none.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let bulging = Geometry::quad(1.0, 1.0)?.with_morph_target(MorphTarget::new(vec![Vec3::Z; 4]))?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct MorphTarget {
    /// Added to the positions.
    pub positions: Vec<Vec3>,
    /// Added to the normals, which are then normalised.
    pub normals: Vec<Vec3>,
    /// Added to the tangents, which are then normalised.
    pub tangents: Vec<Vec3>,
}

impl MorphTarget {
    /// A target that moves the vertices by these deltas.
    pub fn new(positions: Vec<Vec3>) -> Self {
        Self { positions, ..Self::default() }
    }

    /// Sets [`normals`](Self::normals).
    pub fn with_normals(self, normals: Vec<Vec3>) -> Self {
        Self { normals, ..self }
    }

    /// Sets [`tangents`](Self::tangents).
    pub fn with_tangents(self, tangents: Vec<Vec3>) -> Self {
        Self { tangents, ..self }
    }

    pub(crate) fn attributes(&self) -> [&Vec<Vec3>; 3] {
        [&self.positions, &self.normals, &self.tangents]
    }

    pub(crate) fn attributes_mut(&mut self) -> [&mut Vec<Vec3>; 3] {
        [&mut self.positions, &mut self.normals, &mut self.tangents]
    }
}

/// A morph target as a [`Geometry`](crate::Geometry) stores it: only the vertices that it changes.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let dented = Geometry::quad(1.0, 1.0)?.with_sparse_morph_target(vec![2], MorphTarget::new(vec![Vec3::Z]))?;
/// assert_eq!(dented.sparse_morph_targets()[0].vertices, [2]);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SparseMorphTarget {
    /// In increasing order.
    pub vertices: Vec<u32>,
    /// Each list has one delta for each of `vertices`, or none.
    pub deltas: MorphTarget,
    /// Which lists were given, even if all their deltas were zero.
    pub(crate) has_attribute: [bool; 3],
}

impl SparseMorphTarget {
    /// Leaves out the vertices whose deltas are all zero.
    pub(crate) fn new(vertices: &[u32], deltas: &MorphTarget) -> Self {
        let lists = deltas.attributes();
        let has_attribute = lists.map(|list| !list.is_empty());
        let mut target = Self { vertices: Vec::new(), deltas: MorphTarget::default(), has_attribute };
        for (entry, &vertex) in vertices.iter().enumerate() {
            let entry_deltas = lists.map(|list| list.get(entry).copied());
            if entry_deltas.iter().flatten().any(|&delta| delta != Vec3::ZERO) {
                target.push(vertex, entry_deltas);
            }
        }
        target
    }

    /// The same target with a delta for each of a geometry's vertices.
    ///
    /// # Panics
    ///
    /// If it changes a vertex past `vertex_count`.
    pub fn to_dense(&self, vertex_count: usize) -> MorphTarget {
        let mut dense = MorphTarget::default();
        for (attribute, list) in dense.attributes_mut().into_iter().enumerate() {
            if self.has_attribute[attribute] {
                list.resize(vertex_count, Vec3::ZERO);
                for (&vertex, &delta) in self.vertices.iter().zip(self.deltas.attributes()[attribute]) {
                    list[vertex as usize] = delta;
                }
            }
        }
        dense
    }

    /// Gives `copy`, which comes after every other vertex, the deltas of `original`.
    pub(crate) fn copy_vertex(&mut self, original: u32, copy: u32) {
        if let Ok(entry) = self.vertices.binary_search(&original) {
            self.push(copy, self.deltas.attributes().map(|list| list.get(entry).copied()));
        }
    }

    pub(crate) fn remove_tangents(&mut self) {
        self.deltas.tangents = Vec::new();
        self.has_attribute[2] = false;
    }

    fn push(&mut self, vertex: u32, deltas: [Option<Vec3>; 3]) {
        self.vertices.push(vertex);
        for (list, delta) in self.deltas.attributes_mut().into_iter().zip(deltas) {
            list.extend(delta);
        }
    }
}

/// A geometry's morph targets. Their dense form can be far larger, so it is made only if it is asked for.
#[derive(Default)]
pub(crate) struct MorphTargets {
    sparse: Vec<SparseMorphTarget>,
    dense: OnceLock<Vec<MorphTarget>>,
}

impl MorphTargets {
    pub fn sparse(&self) -> &[SparseMorphTarget] {
        &self.sparse
    }

    pub fn sparse_mut(&mut self) -> &mut Vec<SparseMorphTarget> {
        self.dense.take();
        &mut self.sparse
    }

    pub fn dense(&self, vertex_count: usize) -> &[MorphTarget] {
        self.dense.get_or_init(|| self.sparse.iter().map(|target| target.to_dense(vertex_count)).collect())
    }
}

impl Clone for MorphTargets {
    fn clone(&self) -> Self {
        Self { sparse: self.sparse.clone(), dense: OnceLock::new() }
    }
}

impl PartialEq for MorphTargets {
    fn eq(&self, other: &Self) -> bool {
        self.sparse == other.sparse
    }
}
