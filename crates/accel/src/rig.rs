//! What the CPU can tell about a posed mesh without visiting its vertices.

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use sunlit_scene::{Bounds, Mesh};
use sunlit_shaders::layout::Clock;

/// How one instance deforms its mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// From the mesh at rest to object space. With none, the mesh is not skinned.
    pub joints: Vec<Affine3A>,
    /// The morph target weights.
    pub weights: Vec<f32>,
    /// Present if a material of the mesh has a vertex function.
    pub displacement: Option<Displacement>,
}

/// All that the vertex functions of a mesh's materials depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct Displacement {
    /// One for each geometry.
    pub functions: Arc<[Option<VertexFunction>]>,
    /// As the functions are told.
    pub world_from_object: Affine3A,
    /// As the functions are told too.
    pub time: Clock,
    /// It changes with any material or shader.
    pub revision: u64,
}

/// The vertex function of one geometry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VertexFunction {
    /// The material's row.
    pub material: u32,
    /// Its shader's index.
    pub custom: u32,
    /// How far it may move a vertex.
    pub reach: f32,
}

/// Per-joint and per-target boxes, from which the bounds of any pose follow.
pub(crate) struct Rig {
    whole: Bounds,
    /// For each joint that influences any vertex, the box around those vertices.
    joints: Vec<(usize, Bounds)>,
    /// For each morph target, the box around its offsets and the origin.
    targets: Vec<Bounds>,
}

impl Rig {
    pub fn new(mesh: &Mesh) -> Self {
        let mut joints = vec![Bounds::EMPTY];
        let mut targets = Vec::new();
        for geometry in &mesh.geometries {
            if geometry.joint_sets().is_empty() {
                joints[0] = joints[0].union(geometry.bounds());
            } else {
                for (vertex, &position) in geometry.positions().iter().enumerate() {
                    let sets = geometry.joint_sets().iter();
                    let influences =
                        sets.flat_map(|set| set.joints[vertex].into_iter().zip(set.weights[vertex].to_array()));
                    let mut weighted =
                        influences.filter(|(_, weight)| *weight > 0.0).map(|(joint, _)| usize::from(joint));
                    // A vertex with no weights follows joint 0.
                    let first = weighted.next().unwrap_or(0);
                    for joint in std::iter::once(first).chain(weighted) {
                        joints.resize(joints.len().max(joint + 1), Bounds::EMPTY);
                        joints[joint] = joints[joint].union(Bounds { min: position, max: position });
                    }
                }
            }
            targets.resize(targets.len().max(geometry.sparse_morph_targets().len()), Bounds::around([Vec3::ZERO]));
            for (bounds, target) in targets.iter_mut().zip(geometry.sparse_morph_targets()) {
                *bounds = bounds.union(Bounds::around(target.deltas.positions.iter().copied()));
            }
        }
        let joints = joints.into_iter().enumerate().filter(|(_, bounds)| !bounds.is_empty()).collect();
        Self { whole: mesh.bounds(), joints, targets }
    }

    /// A way that is short for the mesh, and still long for the precision of its coordinates.
    pub fn nearby(&self) -> f32 {
        (2e-4 * self.whole.min.abs().max(self.whole.max.abs()).length()).max(1e-20)
    }

    /// A skinned vertex is a convex blend of points in its joints' boxes, so the union of those boxes contains it.
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let functions = pose.displacement.iter().flat_map(|displacement| displacement.functions.iter().flatten());
        let mut high = Vec3::splat(functions.map(|function| function.reach).fold(0.0, f32::max));
        let mut low = -high;
        for (target, &weight) in self.targets.iter().zip(&pose.weights) {
            low += (weight * target.min).min(weight * target.max);
            high += (weight * target.min).max(weight * target.max);
        }
        let morphed = |bounds: Bounds| Bounds { min: bounds.min + low, max: bounds.max + high };
        let placed = self.joints.iter().map(|&(joint, bounds)| morphed(bounds).transformed(matrix(pose, joint)));
        let Bounds { min, max } = placed.fold(Bounds::EMPTY, Bounds::union);
        let rounding = 1e-5 * min.abs().max(max.abs()).max(self.whole.center().abs()).max_element();
        Bounds { min: min - rounding, max: max + rounding }
    }

    /// Roughly how far vertices move from one pose to another, as a fraction of the mesh's radius.
    pub fn distance(&self, from: &Pose, to: &Pose) -> f32 {
        let travel = |&(joint, bounds): &(usize, Bounds)| {
            let [before, after] = [from, to].map(|pose| matrix(pose, joint).transform_point3(bounds.center()));
            before.distance(after)
        };
        let by_joints = self.joints.iter().map(travel).sum::<f32>() / self.joints.len() as f32;
        let weight = |pose: &Pose, target: usize| pose.weights.get(target).copied().unwrap_or(0.0);
        let morph =
            |(target, bounds): (usize, &Bounds)| (weight(to, target) - weight(from, target)).abs() * bounds.radius();
        let by_targets: f32 = self.targets.iter().enumerate().map(morph).sum();
        (by_joints + by_targets) / self.whole.radius().max(f32::MIN_POSITIVE)
    }
}

/// A joint that is missing from the pose uses the first joint's matrix.
fn matrix(pose: &Pose, joint: usize) -> Affine3A {
    pose.joints.get(joint).or(pose.joints.first()).copied().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use glam::Vec4;
    use sunlit_scene::Geometry;

    use super::*;

    #[test]
    fn the_box_follows_the_joints_and_the_distance_is_their_mean_travel() {
        let geometry = Geometry::new(vec![Vec3::ZERO, 2.0 * Vec3::X, 2.0 * Vec3::X], vec![[0, 1, 2]]).unwrap();
        let geometry = geometry.with_joints(vec![[0; 4], [1; 4], [1; 4]], vec![Vec4::X; 3]).unwrap();
        let rig = Rig::new(&geometry.into());
        let joints = vec![Affine3A::IDENTITY, Affine3A::from_translation(3.0 * Vec3::Y)];
        let raised = Pose { joints, ..Pose::default() };
        assert!(rig.bounds(&raised).max.abs_diff_eq(Vec3::new(2.0, 3.0, 0.0), 1e-4));
        assert_eq!(rig.distance(&Pose::default(), &raised), 1.5);
    }
}
