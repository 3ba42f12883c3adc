//! A primitive's joints, weights and morph targets.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use gltf::json::accessor::Type;
use sunlit_scene::{AssetError, Geometry, Mesh, MorphTarget};

use crate::accessor::{Accessor, AccessorId, vectors};
use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within};
use crate::schema::{Attributes, Primitive};
use crate::warnings::{Notes, Warnings, count_failures};

const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// One morph target's accessors, in the order of [`MORPHED`].
pub(crate) struct TargetLayout<'a>([Option<Accessor<'a>>; 3]);

impl<'a> TargetLayout<'a> {
    /// Leaves out deltas that are empty or all zero, and those of an attribute that `base` lacks.
    pub fn open_all(
        document: &'a Document,
        targets: &[Attributes],
        base: &BTreeMap<String, Accessor>,
    ) -> Fallible<Vec<Self>> {
        let open = |target: &Attributes| -> Fallible<Self> {
            let mut accessors = [None; 3];
            for (accessor, name) in accessors.iter_mut().zip(MORPHED) {
                if let Some(&index) = target.get(name).filter(|_| base.contains_key(name)) {
                    *accessor = Some(Accessor::open(document, index, &[Type::Vec3]).within(name)?);
                }
            }
            Ok(Self(accessors.map(|accessor| accessor.filter(|deltas| deltas.has_data() && deltas.count > 0))))
        };
        let numbered = targets.iter().enumerate();
        numbered.map(|(index, target)| open(target).within(format_args!("morph target {index}"))).collect()
    }

    pub fn key(&self) -> [Option<AccessorId>; 3] {
        self.0.map(|accessor| Some(accessor?.id()))
    }

    pub fn has_directions(&self) -> bool {
        self.0[1..].iter().any(Option::is_some)
    }

    pub fn max_changed_vertices(&self) -> u64 {
        let counts = self.0.iter().flatten().map(|accessor| accessor.sparse_count().unwrap_or(u64::MAX));
        counts.fold(0, u64::saturating_add)
    }

    /// The vertices that it may change, in increasing order. `None` if it may change any.
    fn listed_vertices(&self, buffers: &Buffers) -> Fallible<Option<Vec<u32>>> {
        let mut vertices = Vec::new();
        for accessor in self.0.iter().flatten() {
            let Some(indices) = accessor.sparse_indices(buffers)? else { return Ok(None) };
            vertices.extend(indices);
        }
        vertices.sort_unstable();
        vertices.dedup();
        Ok(Some(vertices))
    }

    /// Returns vertices, as the geometry numbers them, and their deltas.
    fn read(
        &self,
        buffers: &Buffers,
        vertex_count: usize,
        selection: Option<&[u32]>,
    ) -> Fallible<(Vec<u32>, MorphTarget)> {
        for (accessor, name) in self.0.iter().zip(MORPHED) {
            if let Some(Accessor { count, .. }) = accessor.filter(|accessor| accessor.count != vertex_count) {
                return Err(format!(
                    "the accessor of {name} has a count of {count}, but there are {vertex_count} vertices"
                ));
            }
        }
        // The elements to read, and the vertex that each belongs to.
        let (elements, vertices): (Vec<u32>, Vec<u32>) = match (self.listed_vertices(buffers)?, selection) {
            (None, None) => (0..vertex_count as u32).map(|vertex| (vertex, vertex)).unzip(),
            (None, Some(selection)) => selection.iter().copied().zip(0u32..).unzip(),
            (Some(listed), None) => (listed.clone(), listed),
            (Some(listed), Some(selection)) => {
                let if_selected = |element: u32| Some((element, selection.binary_search(&element).ok()? as u32));
                listed.into_iter().filter_map(if_selected).unzip()
            }
        };
        let read = |attribute: usize| match self.0[attribute] {
            Some(accessor) => accessor.floats_at(buffers, Some(&elements)).map(vectors).within(MORPHED[attribute]),
            None => Ok(Vec::new()),
        };
        Ok((vertices, MorphTarget::new(read(0)?).with_normals(read(1)?).with_tangents(read(2)?)))
    }
}

/// Whether an attribute is half of a whole set of joints and weights.
pub(crate) fn is_influence(name: &str, attributes: &Attributes) -> bool {
    influence_names()
        .any(|pair| pair.iter().any(|half| half == name) && pair.iter().all(|half| attributes.contains_key(half)))
}

fn influence_names() -> impl Iterator<Item = [String; 2]> {
    (0..Geometry::MAX_JOINT_SETS).map(|set| [format!("JOINTS_{set}"), format!("WEIGHTS_{set}")])
}

pub(crate) fn add_influences(
    mut geometry: Geometry,
    attributes: &mut BTreeMap<String, Vec<f32>>,
    notes: &mut Notes,
) -> Result<Geometry, AssetError> {
    for names in influence_names() {
        let [Some(joints), Some(weights)] = names.map(|name| attributes.remove(&name)) else { continue };
        let is_index = |joint: f32| f32::from(joint as u16) == joint;
        notes.repaired(count_failures(&joints, is_index), "joint indices that were not whole numbers from 0 to 65,535");
        let is_weight = |weight: f32| weight.is_finite() && weight >= 0.0;
        notes.repaired(count_failures(&weights, is_weight), "joint weights that were negative or not finite");
        let joints = joints.as_chunks().0.iter().map(|joints: &[f32; 4]| joints.map(|joint| joint as u16));
        geometry = geometry.with_joints(joints.collect(), vectors(weights))?;
    }
    let sets = geometry.joint_sets();
    let is_unweighted = |vertex: &usize| !sets.is_empty() && sets.iter().all(|set| set.weights[*vertex] == Vec4::ZERO);
    notes.repaired(
        (0..geometry.positions().len()).filter(is_unweighted).count(),
        "vertices without weights: they follow joint 0",
    );
    Ok(geometry)
}

/// The accessors have `vertex_count` elements. With a `selection`, the geometry has only those of them.
pub(crate) fn add_morph_targets(
    mut geometry: Geometry,
    targets: &[TargetLayout],
    buffers: &Buffers,
    vertex_count: usize,
    selection: Option<&[u32]>,
    notes: &mut Notes,
) -> Fallible<Geometry> {
    let is_usable = |delta: Vec3| delta.abs().cmple(Vec3::splat(Geometry::MAX_COORDINATE)).all();
    let mut broken = 0;
    for (index, target) in targets.iter().enumerate() {
        let label = format!("morph target {index}");
        let (vertices, deltas) = target.read(buffers, vertex_count, selection).within(&label)?;
        for list in [&deltas.positions, &deltas.normals, &deltas.tangents] {
            broken += count_failures(list, is_usable);
        }
        geometry = geometry.with_sparse_morph_target(vertices, deltas).within(&label)?;
    }
    notes.repaired(broken, "morph deltas that were too large or not finite");
    Ok(geometry)
}

pub(crate) fn warn_of_unsupported(primitives: &[Primitive], mesh_label: &str, warnings: &mut Warnings) {
    let mut names = primitives.iter().flat_map(|primitive| &primitive.targets).flat_map(Attributes::keys);
    if names.any(|name| !MORPHED.contains(&name.as_str())) {
        warnings.add("morph targets move only positions, normals and tangents: UVs and colours keep their base values");
    }
    let has_joints = |primitive: &Primitive| primitive.attributes.contains_key("JOINTS_0");
    if primitives.iter().any(has_joints) && !primitives.iter().all(has_joints) {
        warnings.about(mesh_label).add("only some of its primitives have joints, so the others follow joint 0");
    }
}

/// One more than the highest joint that has a weight. `None` if no geometry has joints.
pub(crate) fn joints_needed(mesh: &Mesh) -> Option<usize> {
    let has_joints = mesh.geometries.iter().any(|geometry| !geometry.joint_sets().is_empty());
    let highest = mesh.geometries.iter().flat_map(Geometry::weighted_joints).max();
    has_joints.then(|| highest.map_or(0, |joint| usize::from(joint) + 1))
}
