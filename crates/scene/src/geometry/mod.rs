//! [`Geometry`]. The other files here add its methods for deformation, tangents and simple shapes.

mod deformation;
mod primitives;
mod tangents;

use std::fmt;

pub use deformation::JointSet;
use glam::{Affine3A, Vec2, Vec3, Vec4};

use crate::morph::MorphTargets;
use crate::{AssetError, Bounds};

/// Indexed triangles with one material. Counter-clockwise is the front.
///
/// Every way of making one checks its input, so a renderer can trust the indices and the lengths.
///
/// ```
/// # use sunlit::{prelude::*, *};
/// let triangle = Geometry::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]])?;
/// let textured = triangle.with_uvs(vec![Vec2::Y, Vec2::ONE, Vec2::ZERO])?;
/// # Ok::<(), sunlit::Error>(())
/// ```
#[derive(Clone, PartialEq)]
pub struct Geometry {
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
    uv_sets: Vec<Vec<Vec2>>,
    colors: Vec<Vec4>,
    joint_sets: Vec<JointSet>,
    morph_targets: MorphTargets,
    bounds: Bounds,
}

impl Geometry {
    /// The most UV sets that a geometry may have.
    pub const MAX_UV_SETS: usize = 8;
    /// The largest coordinate. Beyond it, the products in a ray-triangle test overflow.
    pub const MAX_COORDINATE: f32 = 1e12;

    /// Flat-shaded triangles. Fails on an index past the last vertex, or a position that is not finite or too large.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self, AssetError> {
        if let Some(vertex) = positions.iter().position(|&position| !Self::is_in_range(position)) {
            let (position, limit) = (positions[vertex], Self::MAX_COORDINATE);
            let message =
                format!("vertex {vertex} has the position {position:?}; coordinates must be within ±{limit:e}");
            return Err(AssetError::Invalid(message));
        }
        if let Some(index) = triangles.as_flattened().iter().find(|&&index| index as usize >= positions.len()) {
            let count = positions.len();
            return Err(AssetError::Invalid(format!("index {index} is out of range: there are {count} vertices")));
        }
        let bounds = Bounds::around(triangles.as_flattened().iter().map(|&index| positions[index as usize]));
        Ok(Self {
            positions,
            triangles,
            normals: vec![],
            tangents: vec![],
            uv_sets: vec![],
            colors: vec![],
            joint_sets: vec![],
            morph_targets: MorphTargets::default(),
            bounds,
        })
    }

    /// Adds a normal for each vertex. They are normalised; a zero or non-finite one is taken from its triangles.
    pub fn with_normals(mut self, mut normals: Vec<Vec3>) -> Result<Self, AssetError> {
        self.check_length("normals", normals.len())?;
        let mut smooth: Option<Vec<Vec3>> = None;
        for (vertex, normal) in normals.iter_mut().enumerate() {
            *normal =
                normal.try_normalize().unwrap_or_else(|| smooth.get_or_insert_with(|| self.smooth_normals())[vertex]);
        }
        self.normals = normals;
        Ok(self)
    }

    /// Gives each vertex the area-weighted normal of the triangles that share it.
    pub fn with_smooth_normals(self) -> Self {
        Self { normals: self.smooth_normals(), ..self }
    }

    /// Adds a tangent for each vertex, with the bitangent's sign in `w`, as glTF has them.
    ///
    /// They are normalised. A zero or non-finite one becomes a perpendicular of the normal, so add normals first.
    pub fn with_tangents(mut self, mut tangents: Vec<Vec4>) -> Result<Self, AssetError> {
        self.check_length("tangents", tangents.len())?;
        for (vertex, tangent) in tangents.iter_mut().enumerate() {
            let fallback = || self.normals.get(vertex).map_or(Vec3::X, |normal| normal.any_orthonormal_vector());
            let direction = tangent.truncate().try_normalize().unwrap_or_else(fallback);
            *tangent = direction.extend(if tangent.w < 0.0 { -1.0 } else { 1.0 });
        }
        self.tangents = tangents;
        Ok(self)
    }

    /// Adds the next UV set, with (0, 0) at an image's top left. Non-finite UVs become (0, 0).
    pub fn with_uvs(mut self, mut uvs: Vec<Vec2>) -> Result<Self, AssetError> {
        self.check_length("UVs", uvs.len())?;
        if self.uv_sets.len() == Self::MAX_UV_SETS {
            return Err(AssetError::Invalid(format!("a geometry may have at most {} UV sets", Self::MAX_UV_SETS)));
        }
        for uv in uvs.iter_mut().filter(|uv| !uv.is_finite()) {
            *uv = Vec2::ZERO;
        }
        self.uv_sets.push(uvs);
        Ok(self)
    }

    /// Adds a linear RGBA colour for each vertex, clamped to 0 to 1. Non-finite colours become white.
    pub fn with_colors(mut self, mut colors: Vec<Vec4>) -> Result<Self, AssetError> {
        self.check_length("colours", colors.len())?;
        for color in &mut colors {
            *color = if color.is_finite() { color.clamp(Vec4::ZERO, Vec4::ONE) } else { Vec4::ONE };
        }
        self.colors = colors;
        Ok(self)
    }

    /// Moves every vertex by `transform`. The front stays the front under a mirroring.
    pub fn transformed(self, transform: Affine3A) -> Result<Self, AssetError> {
        let handedness = transform.matrix3.determinant().signum();
        let wind = |[a, b, c]: [u32; 3]| if handedness < 0.0 { [a, c, b] } else { [a, b, c] };
        let positions = self.positions.iter().map(|&position| transform.transform_point3(position)).collect();
        let mut moved = Self::new(positions, self.triangles.iter().copied().map(wind).collect())?;
        if !self.normals.is_empty() {
            let normal_matrix = transform.matrix3.inverse().transpose();
            moved = moved.with_normals(self.normals.iter().map(|&normal| normal_matrix * normal).collect())?;
        }
        if !self.tangents.is_empty() {
            let turn = |tangent: &Vec4| transform.transform_vector3(tangent.truncate()).extend(tangent.w * handedness);
            moved = moved.with_tangents(self.tangents.iter().map(turn).collect())?;
        }
        for target in self.morph_targets.sparse() {
            moved.morph_targets.sparse_mut().push(self.transformed_target(target, transform));
        }
        Ok(Self { uv_sets: self.uv_sets, colors: self.colors, joint_sets: self.joint_sets, ..moved })
    }

    /// One for each vertex.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// Three vertex indices each.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// One for each vertex, or none.
    pub fn normals(&self) -> &[Vec3] {
        &self.normals
    }

    /// One for each vertex, or none.
    pub fn tangents(&self) -> &[Vec4] {
        &self.tangents
    }

    /// Each set has one UV for each vertex.
    pub fn uv_sets(&self) -> &[Vec<Vec2>] {
        &self.uv_sets
    }

    /// One for each vertex, or none.
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// The box around the triangles, before any skinning or morphing.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    fn is_in_range(vector: Vec3) -> bool {
        vector.abs().cmple(Vec3::splat(Self::MAX_COORDINATE)).all()
    }

    fn check_length(&self, attribute: &str, length: usize) -> Result<(), AssetError> {
        if length == self.positions.len() {
            return Ok(());
        }
        Err(AssetError::Invalid(format!("there are {length} {attribute} for {} vertices", self.positions.len())))
    }

    fn smooth_normals(&self) -> Vec<Vec3> {
        let mut sums = vec![glam::DVec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.positions[index as usize].as_dvec3());
            for &index in triangle {
                sums[index as usize] += (b - a).cross(c - a);
            }
        }
        sums.iter().map(|sum| sum.try_normalize().map_or(Vec3::Y, |normal| normal.as_vec3())).collect()
    }
}

impl fmt::Debug for Geometry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Geometry({} vertices, {} triangles)", self.positions.len(), self.triangles.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn triangle() -> Geometry {
        Geometry::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 1, 2]]).unwrap()
    }

    #[test]
    fn bad_indices_positions_and_lengths_are_refused() {
        let message = |result: Result<Geometry, AssetError>| result.unwrap_err().to_string();
        assert!(message(Geometry::new(vec![Vec3::ZERO], vec![[0, 0, 1]])).contains("index 1"));
        assert!(message(Geometry::new(vec![Vec3::ZERO, Vec3::NAN], vec![])).contains("vertex 1"));
        assert!(message(triangle().with_uvs(vec![Vec2::ZERO])).contains("1 UVs for 3 vertices"));
    }

    #[test]
    fn broken_normals_and_tangents_are_repaired_and_keep_their_handedness() {
        let geometry = triangle().with_normals(vec![Vec3::ZERO, Vec3::NAN, Vec3::Z * 5.0]).unwrap();
        assert_eq!(geometry.normals(), [Vec3::Z; 3]);
        let geometry = geometry.with_tangents(vec![Vec4::new(0.0, 0.0, 0.0, -1.0); 3]).unwrap();
        let tangent = geometry.tangents()[0];
        assert!(tangent.truncate().is_normalized() && tangent.z == 0.0 && tangent.w == -1.0);
    }

    #[test]
    fn mirroring_keeps_the_front_in_front() {
        let mirrored = triangle().transformed(Affine3A::from_scale(Vec3::new(-1.0, 1.0, 1.0))).unwrap();
        assert_eq!(mirrored.with_smooth_normals().normals(), [Vec3::Z; 3]);
    }
}
