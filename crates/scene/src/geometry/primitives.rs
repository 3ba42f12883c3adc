//! Simple shapes, centred on the origin, with normals and one UV set.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3};

use super::Geometry;
use crate::AssetError;

impl Geometry {
    /// A rectangle in the XY plane that faces +Z.
    pub fn quad(width: f32, height: f32) -> Result<Self, AssetError> {
        faces([(Vec3::ZERO, Vec3::X, Vec3::Y)], Vec3::new(width, height, 0.0))
    }

    /// A rectangle in the XZ plane that faces +Y.
    pub fn plane(width: f32, depth: f32) -> Result<Self, AssetError> {
        faces([(Vec3::ZERO, Vec3::X, Vec3::NEG_Z)], Vec3::new(width, 0.0, depth))
    }

    /// The same, cut into cells along X and Z, for a vertex function to move. It may have 2,048 along each.
    pub fn grid(width: f32, depth: f32, [columns, rows]: [u32; 2]) -> Result<Self, AssetError> {
        if ![columns, rows].iter().all(|cells| (1..=2048).contains(cells)) {
            return Err(AssetError::Invalid(format!(
                "a grid has {columns}x{rows} cells, but each side must have 1 to 2048"
            )));
        }
        let stride = columns + 1;
        let uv =
            |vertex: u32| Vec2::new((vertex % stride) as f32 / columns as f32, (vertex / stride) as f32 / rows as f32);
        let uvs: Vec<Vec2> = (0..stride * (rows + 1)).map(uv).collect();
        let positions = uvs.iter().map(|uv| Vec3::new(width * (uv.x - 0.5), 0.0, depth * (uv.y - 0.5))).collect();
        let corners = (0..rows).flat_map(|row| row * stride..row * stride + columns);
        let triangles = corners
            .flat_map(|first| [[first, first + stride, first + 1], [first + 1, first + stride, first + stride + 1]]);
        Self::new(positions, triangles.collect())?.with_normals(vec![Vec3::Y; uvs.len()])?.with_uvs(uvs)
    }

    /// A box with these side lengths.
    pub fn cuboid(size: impl Into<Vec3>) -> Result<Self, AssetError> {
        let sides = [Vec3::X, Vec3::NEG_X, Vec3::Z, Vec3::NEG_Z].map(|normal| (normal, Vec3::Y));
        let caps = [(Vec3::Y, Vec3::NEG_Z), (Vec3::NEG_Y, Vec3::Z)];
        faces(sides.into_iter().chain(caps).map(|(normal, up)| (normal, up.cross(normal), up)), size.into())
    }

    /// A ball of triangles with `segments` around its equator. For an exact one, see [`Sphere`](crate::Sphere).
    pub fn uv_sphere(radius: f32, segments: u32) -> Result<Self, AssetError> {
        let rings = (segments / 2).max(2);
        let profile = (0..=rings).map(|ring| {
            let (sine, cosine) = (PI * ring as f32 / rings as f32).sin_cos();
            let normal = Vec2::new(if ring == rings { 0.0 } else { sine }, cosine);
            (radius * normal, normal)
        });
        revolve(&profile.collect::<Vec<_>>(), segments)
    }

    /// A closed cylinder along Y.
    pub fn cylinder(radius: f32, height: f32, segments: u32) -> Result<Self, AssetError> {
        let (top, bottom) = (Vec2::new(radius, 0.5 * height), Vec2::new(radius, -0.5 * height));
        let profile = [
            (top * Vec2::Y, Vec2::Y),
            (top, Vec2::Y),
            (top, Vec2::X),
            (bottom, Vec2::X),
            (bottom, Vec2::NEG_Y),
            (bottom * Vec2::Y, Vec2::NEG_Y),
        ];
        revolve(&profile, segments)
    }

    /// A ring around Y, whose tube of `tube_radius` follows a circle of `radius`.
    pub fn torus(radius: f32, tube_radius: f32, segments: u32) -> Result<Self, AssetError> {
        let sides = (segments / 2).max(3);
        let profile = (0..=sides).map(|side| {
            let normal = Vec2::from_angle(-TAU * (side % sides) as f32 / sides as f32);
            (Vec2::X * radius + tube_radius * normal, normal)
        });
        revolve(&profile.collect::<Vec<_>>(), segments)
    }
}

/// Each face is its offset, its right and its up, on a box of `size`.
fn faces(faces: impl IntoIterator<Item = (Vec3, Vec3, Vec3)>, size: Vec3) -> Result<Geometry, AssetError> {
    let (mut positions, mut normals, mut uvs, mut triangles) = (vec![], vec![], vec![], vec![]);
    for (offset, right, up) in faces {
        let first = positions.len() as u32;
        triangles.extend([[first, first + 1, first + 2], [first, first + 2, first + 3]]);
        for uv in [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO] {
            positions.push(size * (0.5 * offset + (uv.x - 0.5) * right + (0.5 - uv.y) * up));
            normals.push(right.cross(up));
            uvs.push(uv);
        }
    }
    Geometry::new(positions, triangles)?.with_normals(normals)?.with_uvs(uvs)
}

/// Turns a profile of (distance from the axis, height) points and their normals, listed from the top, around Y.
fn revolve(profile: &[(Vec2, Vec2)], segments: u32) -> Result<Geometry, AssetError> {
    let segments = segments.max(3);
    let (mut positions, mut normals, mut uvs, mut triangles) = (vec![], vec![], vec![], vec![]);
    for (row, &(point, normal)) in profile.iter().enumerate() {
        for segment in 0..=segments {
            // The seam reuses angle 0, so that both of its sides have the same bits.
            let (sine, cosine) = (TAU * (segment % segments) as f32 / segments as f32).sin_cos();
            positions.push(Vec3::new(point.x * sine, point.y, point.x * cosine));
            normals.push(Vec3::new(normal.x * sine, normal.y, normal.x * cosine));
            uvs.push(Vec2::new(segment as f32 / segments as f32, row as f32 / (profile.len() - 1) as f32));
            if row > 0 && segment > 0 {
                let here = positions.len() as u32 - 1;
                let above = here - segments - 1;
                triangles.extend([[above - 1, here - 1, here], [above - 1, here, above]]);
            }
        }
    }
    triangles.retain(|triangle| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        a != b && b != c && c != a
    });
    Geometry::new(positions, triangles)?.with_normals(normals)?.with_uvs(uvs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_is_wound_to_face_its_normals() {
        let shapes = [
            Geometry::quad(1.0, 2.0),
            Geometry::plane(1.0, 2.0),
            Geometry::cuboid([1.0, 2.0, 3.0]),
            Geometry::uv_sphere(1.0, 12),
            Geometry::cylinder(1.0, 2.0, 12),
            Geometry::torus(1.0, 0.3, 12),
        ];
        for shape in shapes.map(Result::unwrap) {
            for triangle in shape.triangles() {
                let [a, b, c] = triangle.map(|index| shape.positions()[index as usize]);
                let facing = (b - a).cross(c - a).normalize().dot(shape.normals()[triangle[0] as usize]);
                assert!(facing > 0.7, "{shape:?}: {facing}");
            }
        }
    }
}
