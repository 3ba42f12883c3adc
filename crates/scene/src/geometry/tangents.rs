//! Tangents for normal maps, by MikkTSpace (Mikkelsen 2008), which glTF prescribes and bakers assume.

use std::collections::HashMap;

use bevy_mikktspace::TangentSpace;
use glam::{Affine2, Mat2, Vec2, Vec3, Vec4};

use super::Geometry;

/// MikkTSpace takes time quadratic in the triangles that meet at one point. Past this many, they skip it.
const MAX_TRIANGLES_AT_A_POINT: u32 = 512;

impl Geometry {
    /// Replaces the tangents with MikkTSpace's for this UV set. Without normals or that set, nothing changes.
    ///
    /// As in glTF, the tangent points towards increasing U, and `normal.cross(tangent.xyz) * tangent.w` towards
    /// decreasing V, which is up in the image. A vertex whose triangles disagree, as on a mirror seam, is split:
    /// vertices keep their indices, and the copies come after them.
    pub fn with_generated_tangents(self, uv_set: usize) -> Self {
        self.with_tangents_for_texture(uv_set, Affine2::IDENTITY)
    }

    /// Like [`with_generated_tangents`](Self::with_generated_tangents), for a normal map that has this
    /// [`uv_transform`](crate::TextureBinding::uv_transform): they turn and mirror with the image.
    pub fn with_tangents_for_texture(mut self, uv_set: usize, uv_transform: Affine2) -> Self {
        if self.normals.is_empty() || uv_set >= self.uv_sets.len() {
            return self;
        }
        // They were relative to the tangents that are being replaced.
        for target in self.morph_targets.sparse_mut() {
            target.remove_tangents();
        }
        // A transform that flattens the image gives no directions.
        let matrix = if uv_transform.matrix2.determinant().is_normal() { uv_transform.matrix2 } else { Mat2::IDENTITY };
        let uvs: Vec<Vec2> = self.uv_sets[uv_set].iter().map(|&uv| matrix * uv).collect();
        let corner_tangents = corner_tangents(&self, &uvs);
        let mut tangents: Vec<Option<Vec4>> = vec![None; self.positions.len()];
        let mut copies: HashMap<(u32, [u32; 4]), u32> = HashMap::new();
        let mut triangles = std::mem::take(&mut self.triangles);
        for (vertex, tangent) in triangles.as_flattened_mut().iter_mut().zip(corner_tangents.into_flattened()) {
            let Some(tangent) = perpendicular_part(tangent, self.normals[*vertex as usize]) else { continue };
            if *tangents[*vertex as usize].get_or_insert(tangent) != tangent {
                *vertex = *copies.entry((*vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
                    tangents.push(Some(tangent));
                    self.copy_vertex(*vertex as usize)
                });
            }
        }
        self.triangles = triangles;
        let or_any = |(tangent, normal): (Option<Vec4>, &Vec3)| {
            tangent.unwrap_or_else(|| normal.any_orthonormal_vector().extend(1.0))
        };
        self.tangents = tangents.into_iter().zip(&self.normals).map(or_any).collect();
        self
    }

    fn copy_vertex(&mut self, vertex: usize) -> u32 {
        self.positions.push(self.positions[vertex]);
        self.normals.push(self.normals[vertex]);
        for uvs in &mut self.uv_sets {
            uvs.push(uvs[vertex]);
        }
        self.colors.extend(self.colors.get(vertex).copied());
        for set in &mut self.joint_sets {
            set.joints.push(set.joints[vertex]);
            set.weights.push(set.weights[vertex]);
        }
        let copy = self.positions.len() as u32 - 1;
        for target in self.morph_targets.sparse_mut() {
            target.copy_vertex(vertex as u32, copy);
        }
        copy
    }
}

fn perpendicular_part(tangent: Vec4, normal: Vec3) -> Option<Vec4> {
    let direction = tangent.truncate().try_normalize()?.reject_from_normalized(normal);
    (direction.length_squared() > 1e-6).then(|| direction.normalize().extend(tangent.w))
}

/// Zero where a triangle's UVs or positions give no direction.
fn corner_tangents(geometry: &Geometry, uvs: &[Vec2]) -> Vec<[Vec4; 3]> {
    let valences = triangles_at_each_vertex(geometry);
    let mut job = Job { geometry, uvs, faces: Vec::new(), tangents: Vec::with_capacity(geometry.triangles.len()) };
    for (index, triangle) in geometry.triangles.iter().enumerate() {
        let corners = triangle.map(|vertex| vertex as usize);
        let tangent = face_tangent(corners.map(|vertex| geometry.positions[vertex]), corners.map(|vertex| uvs[vertex]));
        if tangent.is_some() && corners.iter().all(|&vertex| valences[vertex] <= MAX_TRIANGLES_AT_A_POINT) {
            job.faces.push(index);
        }
        job.tangents.push([tangent.unwrap_or(Vec4::ZERO); 3]);
    }
    if !job.faces.is_empty() {
        // A failure would leave each triangle's own tangent, which is still usable.
        bevy_mikktspace::generate_tangents(&mut job).ok();
    }
    job.tangents
}

/// Vertices at the same position count together, because MikkTSpace welds them.
fn triangles_at_each_vertex(geometry: &Geometry) -> Vec<u32> {
    let mut first_at_position = HashMap::new();
    let points: Vec<usize> = (geometry.positions.iter().enumerate())
        // Adding zero turns −0 into +0.
        .map(|(vertex, position)| {
            *first_at_position.entry((position + 0.0).to_array().map(f32::to_bits)).or_insert(vertex)
        })
        .collect();
    let mut counts = vec![0; points.len()];
    for &vertex in geometry.triangles.as_flattened() {
        counts[points[vertex as usize]] += 1;
    }
    points.iter().map(|&point| counts[point]).collect()
}

fn face_tangent(positions: [Vec3; 3], uvs: [Vec2; 3]) -> Option<Vec4> {
    let [first, second] = [1, 2].map(|corner| (positions[corner] - positions[0]).as_dvec3());
    let [first_uv, second_uv] = [1, 2].map(|corner| (uvs[corner] - uvs[0]).as_dvec2());
    first.cross(second).try_normalize()?;
    let uv_area = first_uv.perp_dot(second_uv);
    let along_u = ((first * second_uv.y - second * first_uv.y) / uv_area).try_normalize()?;
    Some(along_u.as_vec3().extend(-uv_area.signum() as f32))
}

struct Job<'a> {
    geometry: &'a Geometry,
    uvs: &'a [Vec2],
    /// The triangles that MikkTSpace sees.
    faces: Vec<usize>,
    tangents: Vec<[Vec4; 3]>,
}

impl Job<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.geometry.triangles[self.faces[face]][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Job<'_> {
    fn num_faces(&self) -> usize {
        self.faces.len()
    }

    fn num_vertices_of_face(&self, _face: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.vertex(face, corner)].into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // MikkTSpace's V points up the image.
        let uv = self.uvs[self.vertex(face, corner)];
        [uv.x, -uv.y]
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[self.faces[face]][corner] = space.tangent_encoded().into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facing_z(points: &[[f32; 2]], uvs: &[[f32; 2]], triangles: Vec<[u32; 3]>) -> Geometry {
        let geometry = Geometry::new(points.iter().map(|&[x, y]| Vec3::new(x, y, 0.0)).collect(), triangles).unwrap();
        let geometry = geometry.with_normals(vec![Vec3::Z; points.len()]).unwrap();
        geometry.with_uvs(uvs.iter().map(|&uv| uv.into()).collect()).unwrap()
    }

    #[test]
    fn a_mirror_seam_is_split_and_both_bitangents_point_up_the_image() {
        let points = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [-1.0, 0.0]];
        let uvs = [[0.0, 1.0], [0.0, 0.0], [1.0, 1.0], [1.0, 1.0]];
        let geometry = facing_z(&points, &uvs, vec![[0, 2, 1], [0, 1, 3]]).with_colors(vec![Vec4::ONE; 4]).unwrap();
        let geometry = geometry.with_generated_tangents(0);
        assert_eq!([geometry.positions().len(), geometry.colors().len(), geometry.uv_sets()[0].len()], [6; 3]);
        for (triangle, side) in geometry.triangles().iter().zip([1.0, -1.0]) {
            for tangent in triangle.map(|vertex| geometry.tangents()[vertex as usize]) {
                assert!(tangent.truncate().abs_diff_eq(Vec3::X * side, 1e-6));
                assert!((Vec3::Z.cross(tangent.truncate()) * tangent.w).abs_diff_eq(Vec3::Y, 1e-6));
            }
        }
    }

    #[test]
    fn equal_uvs_still_give_a_frame_and_a_missing_set_changes_nothing() {
        let geometry = facing_z(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]], &[[0.5; 2]; 3], vec![[0, 1, 2]]);
        assert_eq!(geometry.clone().with_generated_tangents(1), geometry);
        let tangents = geometry.with_generated_tangents(0).tangents;
        assert_eq!(tangents.len(), 3);
        assert!(tangents.iter().all(|tangent| tangent.truncate().is_normalized() && tangent.z == 0.0));
    }

    #[test]
    fn a_heap_of_coincident_triangles_gets_the_same_tangents_as_one() {
        let (points, uvs) = ([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]], [[0.0, 1.0], [1.0, 1.0], [0.0, 0.0]]);
        for count in [1, 100_000] {
            let geometry = facing_z(&points, &uvs, vec![[0, 1, 2]; count]).with_generated_tangents(0);
            assert_eq!(geometry.tangents(), [Vec4::new(1.0, 0.0, 0.0, 1.0); 3]);
        }
    }
}
