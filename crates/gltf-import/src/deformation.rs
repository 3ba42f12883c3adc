//! A primitive's joints, weights and morph targets.

use std::collections::BTreeMap;

use glam::{Vec3, Vec4};
use gltf::json::accessor::Type;
use sunlit_scene::{AssetError, Geometry, Mesh, MorphTarget};

use crate::accessor::Accessor;
use crate::buffers::Buffers;
use crate::document::Document;
use crate::error::{Fallible, Within};
use crate::geometry::{count_failures, vectors};
use crate::schema::{Attributes, Primitive};
use crate::warnings::Warnings;

const MORPHED: [&str; 3] = ["POSITION", "NORMAL", "TANGENT"];

/// One morph target's accessors, in the order of [`MORPHED`].
pub(crate) struct TargetLayout<'a>([Option<Accessor<'a>>; 3]);

impl<'a> TargetLayout<'a> {
    /// Leaves out deltas that are all zero, and those of an attribute that `base` lacks.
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
            Ok(Self(accessors.map(|accessor| accessor.filter(Accessor::has_data))))
        };
        let numbered = targets.iter().enumerate();
        numbered.map(|(index, target)| open(target).within(format_args!("morph target {index}"))).collect()
    }

    pub fn floats_per_vertex(&self) -> u64 {
        3 * self.0.iter().flatten().count() as u64
    }

    pub fn read(&self, buffers: &Buffers, vertices: usize) -> Fallible<MorphTarget> {
        let read = |attribute: usize| match (self.0[attribute], MORPHED[attribute]) {
            (None, _) => Ok(Vec::new()),
            (Some(Accessor { count, .. }), name) if count != vertices => {
                Err(format!("the accessor of {name} has a count of {count}, but there are {vertices} vertices"))
            }
            (Some(accessor), name) => accessor.floats(buffers).map(vectors).within(name),
        };
        Ok(MorphTarget::new(read(0)?).with_normals(read(1)?).with_tangents(read(2)?))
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

/// `report` hears how many of what were repaired.
pub(crate) fn add_influences(
    mut geometry: Geometry,
    attributes: &mut BTreeMap<String, Vec<f32>>,
    report: &mut impl FnMut(usize, &str),
) -> Result<Geometry, AssetError> {
    for names in influence_names() {
        let [Some(joints), Some(weights)] = names.map(|name| attributes.remove(&name)) else { continue };
        let is_index = |joint: f32| f32::from(joint as u16) == joint;
        report(count_failures(&joints, is_index), "joint indices that were not whole numbers from 0 to 65,535");
        let is_weight = |weight: f32| weight.is_finite() && weight >= 0.0;
        report(count_failures(&weights, is_weight), "joint weights that were negative or not finite");
        let joints = joints.as_chunks().0.iter().map(|joints: &[f32; 4]| joints.map(|joint| joint as u16));
        geometry = geometry.with_joints(joints.collect(), vectors(weights))?;
    }
    let sets = geometry.joint_sets();
    let is_loose = |vertex: &usize| !sets.is_empty() && sets.iter().all(|set| set.weights[*vertex] == Vec4::ZERO);
    report((0..geometry.positions().len()).filter(is_loose).count(), "vertices without weights: they follow joint 0");
    Ok(geometry)
}

pub(crate) fn add_morph_targets(
    geometry: Geometry,
    targets: Vec<MorphTarget>,
    report: &mut impl FnMut(usize, &str),
) -> Result<Geometry, AssetError> {
    let is_usable = |delta: Vec3| delta.abs().cmple(Vec3::splat(Geometry::MAX_COORDINATE)).all();
    let deltas = targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
    report(
        deltas.map(|deltas| count_failures(deltas, is_usable)).sum(),
        "morph deltas that were too large or not finite",
    );
    targets.into_iter().try_fold(geometry, Geometry::with_morph_target)
}

pub(crate) fn warn_of_unplayed(primitives: &[Primitive], mesh_label: &str, warnings: &mut Warnings) {
    let mut names = primitives.iter().flat_map(|primitive| &primitive.targets).flat_map(Attributes::keys);
    if names.any(|name| !MORPHED.contains(&name.as_str())) {
        warnings.add("morph targets move only positions, normals and tangents: UVs and colours keep their base values");
    }
    let has_joints = |primitive: &Primitive| primitive.attributes.contains_key("JOINTS_0");
    if primitives.iter().any(has_joints) && !primitives.iter().all(has_joints) {
        warnings.about(mesh_label).add("only some of its primitives have joints, so the others follow joint 0");
    }
}

/// One more than the highest joint that pulls a vertex. `None` if no geometry has joints.
pub(crate) fn joints_needed(mesh: &Mesh) -> Option<usize> {
    let sets = mesh.geometries.iter().flat_map(Geometry::joint_sets);
    let influences = sets.flat_map(|set| set.joints.iter().zip(&set.weights));
    let influences = influences.flat_map(|(joints, weights)| joints.iter().zip(weights.to_array()));
    influences.map(|(&joint, weight)| if weight > 0.0 { usize::from(joint) + 1 } else { 0 }).max()
}
