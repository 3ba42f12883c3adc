//! What a geometry needs in order to be skinned and morphed.

use glam::{Affine3A, Mat3A, Vec3, Vec4};

use super::Geometry;
use crate::{AssetError, MorphTarget, SparseMorphTarget};

/// Keeps the sum of a vertex's weights finite, and leaves room for weights that are whole numbers of 16 bits.
const MAX_JOINT_WEIGHT: f32 = 65_535.0;

/// Four joints for each vertex, and their weights.
///
/// A vertex's weights, over all its sets, are divided by their sum. A vertex whose sum is 0 follows joint 0, and an
/// index past the skin's last joint means joint 0.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let flag = Geometry::quad(1.0, 1.0)?.with_joints(vec![[0, 1, 0, 0]; 4], vec![Vec4::new(0.5, 0.5, 0.0, 0.0); 4])?;
/// assert_eq!(flag.joint_sets()[0].joints[0], [0, 1, 0, 0]);
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointSet {
    /// Indices into [`Skin::joints`](crate::Skin::joints).
    pub joints: Vec<[u16; 4]>,
    /// Finite, and not below 0.
    pub weights: Vec<Vec4>,
}

impl Geometry {
    /// The most sets of four joints that a geometry may have.
    pub const MAX_JOINT_SETS: usize = 4;

    /// Adds the next four joints of each vertex, for a [`Skin`](crate::Skin) to move.
    ///
    /// A negative or non-finite weight becomes 0. The weights need not add up to 1: see [`JointSet`].
    pub fn with_joints(mut self, joints: Vec<[u16; 4]>, mut weights: Vec<Vec4>) -> Result<Self, AssetError> {
        self.check_length("joints", joints.len())?;
        self.check_length("weights", weights.len())?;
        if self.joint_sets.len() == Self::MAX_JOINT_SETS {
            let limit = Self::MAX_JOINT_SETS;
            return Err(AssetError::Invalid(format!("a geometry may have at most {limit} sets of joints")));
        }
        let repair = |weight: f32| if weight.is_finite() && weight > 0.0 { weight.min(MAX_JOINT_WEIGHT) } else { 0.0 };
        for vertex_weights in &mut weights {
            *vertex_weights = vertex_weights.map(repair);
        }
        self.joint_sets.push(JointSet { joints, weights });
        Ok(self)
    }

    /// Adds the next morph target, for [`MorphWeights`](crate::MorphWeights) to blend in.
    ///
    /// A delta that is not finite, or is past [`MAX_COORDINATE`](Self::MAX_COORDINATE), becomes 0.
    pub fn with_morph_target(self, target: MorphTarget) -> Result<Self, AssetError> {
        let vertices = (0..self.positions.len() as u32).collect();
        self.with_sparse_morph_target(vertices, target)
    }

    /// Like [`with_morph_target`](Self::with_morph_target), with deltas for only these vertices, in increasing order.
    pub fn with_sparse_morph_target(mut self, vertices: Vec<u32>, mut deltas: MorphTarget) -> Result<Self, AssetError> {
        let count = self.positions.len();
        if !vertices.is_sorted_by(|a, b| a < b) || vertices.last().is_some_and(|&last| last as usize >= count) {
            return Err(AssetError::Invalid(format!("a morph target's vertices must increase, and be below {count}")));
        }
        for (name, list) in ["position", "normal", "tangent"].into_iter().zip(deltas.attributes_mut()) {
            if !list.is_empty() && list.len() != vertices.len() {
                let message = format!("there are {} {name} deltas for {} vertices", list.len(), vertices.len());
                return Err(AssetError::Invalid(message));
            }
        }
        zero_out_of_range(&mut deltas);
        self.morph_targets.sparse_mut().push(SparseMorphTarget::new(&vertices, &deltas));
        Ok(self)
    }

    /// Each set has four joints for each vertex. A rigid geometry has none.
    pub fn joint_sets(&self) -> &[JointSet] {
        &self.joint_sets
    }

    /// In the order of an entity's [`MorphWeights`](crate::MorphWeights), with a delta for every vertex.
    ///
    /// The first call makes them from [`sparse_morph_targets`](Self::sparse_morph_targets), which may be far smaller.
    pub fn morph_targets(&self) -> &[MorphTarget] {
        self.morph_targets.dense(self.positions.len())
    }

    /// The morph targets as they are stored.
    pub fn sparse_morph_targets(&self) -> &[SparseMorphTarget] {
        self.morph_targets.sparse()
    }

    /// The joint of every influence whose weight is not 0.
    #[doc(hidden)]
    pub fn weighted_joints(&self) -> impl Iterator<Item = u16> {
        let vertices = self.joint_sets.iter().flat_map(|set| set.joints.iter().zip(&set.weights));
        let influences = vertices.flat_map(|(joints, weights)| joints.iter().zip(weights.to_array()));
        influences.filter(|&(_, weight)| weight > 0.0).map(|(&joint, _)| joint)
    }

    pub(crate) fn renumber_joints(&mut self, new_number: impl Fn(u16) -> u16) {
        for joint in self.joint_sets.iter_mut().flat_map(|set| set.joints.as_flattened_mut()) {
            *joint = new_number(*joint);
        }
    }

    /// The target that does to the transformed geometry what `target` does to this one.
    pub(super) fn transformed_target(&self, target: &SparseMorphTarget, transform: Affine3A) -> SparseMorphTarget {
        // The base directions are normalised after the transform, so their deltas shrink by as much.
        let turn = |matrix: Mat3A, delta: Vec3, base: Option<Vec3>| {
            matrix * delta / base.map_or(1.0, |base| (matrix * base).length())
        };
        let normal_matrix = transform.matrix3.inverse().transpose();
        let mut moved = target.clone();
        for delta in &mut moved.deltas.positions {
            *delta = transform.transform_vector3(*delta);
        }
        for (&vertex, delta) in target.vertices.iter().zip(&mut moved.deltas.normals) {
            *delta = turn(normal_matrix, *delta, self.normals.get(vertex as usize).copied());
        }
        for (&vertex, delta) in target.vertices.iter().zip(&mut moved.deltas.tangents) {
            let tangent = self.tangents.get(vertex as usize).map(|tangent| tangent.truncate());
            *delta = turn(transform.matrix3, *delta, tangent);
        }
        zero_out_of_range(&mut moved.deltas);
        moved
    }

    /// Where each vertex is once it has been morphed by `weights` and then skinned, if there are `joint_matrices`.
    #[doc(hidden)]
    pub fn deformed_positions(&self, weights: &[f32], joint_matrices: &[Affine3A]) -> Vec<Vec3> {
        let mut positions = self.positions.clone();
        for (target, &weight) in self.morph_targets.sparse().iter().zip(weights) {
            if weight != 0.0 {
                for (&vertex, &delta) in target.vertices.iter().zip(&target.deltas.positions) {
                    positions[vertex as usize] += weight * delta;
                }
            }
        }
        let Some(first_joint) = joint_matrices.first() else { return positions };
        for (vertex, position) in positions.iter_mut().enumerate() {
            // `w` adds up the weights.
            let mut sum = Vec4::ZERO;
            for set in &self.joint_sets {
                for (joint, weight) in set.joints[vertex].into_iter().zip(set.weights[vertex].to_array()) {
                    if weight > 0.0 {
                        let matrix = joint_matrices.get(usize::from(joint)).unwrap_or(first_joint);
                        sum += weight * matrix.transform_point3(*position).extend(1.0);
                    }
                }
            }
            *position = if sum.w > 0.0 { sum.truncate() / sum.w } else { first_joint.transform_point3(*position) };
        }
        positions
    }
}

fn zero_out_of_range(target: &mut MorphTarget) {
    for delta in target.attributes_mut().into_iter().flatten() {
        if !Geometry::is_in_range(*delta) {
            *delta = Vec3::ZERO;
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec2;

    use super::*;

    fn triangle() -> Geometry {
        Geometry::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]).unwrap()
    }

    #[test]
    fn broken_weights_and_deltas_are_repaired_and_wrong_lengths_refused() {
        let broken = Vec4::new(f32::NAN, -1.0, f32::INFINITY, 0.5);
        let skinned = triangle().with_joints(vec![[0; 4]; 3], vec![broken; 3]).unwrap();
        assert_eq!(skinned.joint_sets()[0].weights, [Vec4::W * 0.5; 3]);
        let target = MorphTarget::new(vec![Vec3::NAN, Vec3::splat(1e30), Vec3::X]);
        let morphed = triangle().with_morph_target(target).unwrap();
        assert_eq!(morphed.morph_targets()[0].positions, [Vec3::ZERO, Vec3::ZERO, Vec3::X]);

        let message = |result: Result<Geometry, AssetError>| result.unwrap_err().to_string();
        assert!(message(triangle().with_joints(vec![[0; 4]; 3], vec![])).contains("0 weights for 3 vertices"));
        let short = MorphTarget::default().with_normals(vec![Vec3::X]);
        assert!(message(triangle().with_morph_target(short)).contains("1 normal deltas"));
        let five_sets = (0..5).try_fold(triangle(), |so_far, _| so_far.with_joints(vec![[0; 4]; 3], vec![Vec4::X; 3]));
        assert!(message(five_sets).contains("at most 4"));
    }

    #[test]
    fn a_target_keeps_only_the_vertices_that_it_changes() {
        let dense = MorphTarget::new(vec![Vec3::ZERO, Vec3::Z, Vec3::ZERO]).with_normals(vec![Vec3::ZERO; 3]);
        let sparse = MorphTarget::new(vec![Vec3::Z]).with_normals(vec![Vec3::ZERO]);
        let geometry = triangle().with_sparse_morph_target(vec![1], sparse).unwrap();
        assert_eq!(geometry, triangle().with_morph_target(dense.clone()).unwrap());
        assert_eq!(geometry.morph_targets(), [dense]);
        let still = MorphTarget::new(vec![Vec3::ZERO; 3]);
        assert_eq!(geometry.with_morph_target(still.clone()).unwrap().morph_targets()[1], still);
        for vertices in [vec![1, 1], vec![3]] {
            assert!(triangle().with_sparse_morph_target(vertices, MorphTarget::default()).is_err());
        }
    }

    #[test]
    fn morphing_comes_before_skinning_and_stray_vertices_follow_the_first_joint() {
        let weights = vec![Vec4::new(1.0, 3.0, 0.0, 0.0), Vec4::ZERO, Vec4::X];
        let geometry = triangle().with_joints(vec![[0, 1, 0, 0], [1; 4], [9; 4]], weights).unwrap();
        let geometry = geometry.with_morph_target(MorphTarget::new(vec![Vec3::Z; 3])).unwrap();
        let joints = [Affine3A::from_scale(Vec3::splat(2.0)), Affine3A::from_translation(Vec3::X * 4.0)];
        let expected = [Vec3::new(3.0, 0.0, 0.625), Vec3::new(2.0, 0.0, 1.0), Vec3::new(0.0, 2.0, 1.0)];
        assert_eq!(geometry.deformed_positions(&[0.5], &joints), expected);
    }

    #[test]
    fn moving_a_geometry_moves_its_targets_and_keeps_its_joints() {
        let target = MorphTarget::new(vec![Vec3::X; 3]).with_normals(vec![Vec3::X; 3]);
        let geometry = triangle().with_smooth_normals().with_morph_target(target).unwrap();
        let geometry = geometry.with_joints(vec![[3; 4]; 3], vec![Vec4::X; 3]).unwrap();
        let moved = geometry.clone().transformed(Affine3A::from_scale(Vec3::new(2.0, 1.0, 4.0))).unwrap();
        assert_eq!(moved.joint_sets(), geometry.joint_sets());
        assert_eq!(moved.morph_targets()[0].positions, [Vec3::X * 2.0; 3]);
        // The morphed normal (1, 0, 1) turns into (1/2, 0, 1/4), which is the direction of (2, 0, 1).
        assert_eq!(moved.normals()[0] + moved.morph_targets()[0].normals[0], Vec3::new(2.0, 0.0, 1.0));
    }

    #[test]
    fn a_vertex_split_on_a_mirror_seam_keeps_its_joints_and_deltas() {
        let positions = vec![Vec3::ZERO, Vec3::Y, Vec3::X, Vec3::NEG_X];
        let geometry = Geometry::new(positions.clone(), vec![[0, 2, 1], [0, 1, 3]]).unwrap().with_smooth_normals();
        let geometry = geometry.with_uvs(vec![Vec2::Y, Vec2::ZERO, Vec2::ONE, Vec2::ONE]).unwrap();
        let geometry = geometry.with_joints((0..4).map(|joint| [joint; 4]).collect(), vec![Vec4::X; 4]).unwrap();
        let split = geometry.with_morph_target(MorphTarget::new(positions)).unwrap().with_generated_tangents(0);
        assert_eq!(split.morph_targets()[0].positions, split.positions());
        assert_eq!(split.joint_sets()[0].joints, [0, 1, 2, 3, 0, 1].map(|joint| [joint; 4]));
        assert_eq!(split.joint_sets()[0].weights.len(), 6);
    }
}
